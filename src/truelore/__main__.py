from truelore.cli.main import main

raise SystemExit(main())
