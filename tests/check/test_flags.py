"""The project's own flags and subcommands, in each language's usual parsers."""

import pytest

PROGRAM = {"bin/shop": "#!/bin/sh\n"}
# Each declares the subcommand `ship` and the flags `--dry-run` and `--quiet`.
PARSERS = {
    "argparse.py": 'p = sub.add_parser("ship")\np.add_argument("-n", "--dry-run")\n'
    'p.add_argument("--quiet")\n',
    "click.py": '@cli.command()\n@click.option(\n    "--dry-run", is_flag=True\n)\n'
    '@click.option("--quiet")\ndef ship(**given): ...\n',
    "typer.py": "@app.command()\ndef ship(\n    dry_run: bool = typer.Option(False),\n"
    "    quiet: Annotated[bool, typer.Option()] = False,\n): ...\n",
    "commander.ts": "program.command('ship <order>')\n  .option('-n, --dry-run', 'Try it')\n"
    "  .option('--quiet', 'Say less');\n",
    "yargs.js": "yargs.command('ship', 'Ship')\n  .option('dry-run', { type: 'boolean' })\n"
    "  .option('quiet', { type: 'boolean' });\n",
    "cobra.go": 'var c = &cobra.Command{\n\tUse: "ship ORDER",\n}\n\nfunc init() {\n'
    '\tc.Flags().BoolVarP(&n, "dry-run", "n", false, "Try it")\n'
    '\tc.Flags().Bool("quiet", false, "Say less")\n}\n',
    "urfave.go": 'var c = &cli.Command{\n\tName: "ship",\n\tFlags: []cli.Flag{\n'
    '\t\t&cli.BoolFlag{Name: "dry-run"},\n\t\t&cli.BoolFlag{Name: "quiet"},\n\t},\n}\n',
    "clap.rs": "#[derive(Subcommand)]\nenum Command {\n    Ship {\n        #[arg(short, long)]\n"
    "        dry_run: bool,\n        #[arg(long)]\n        quiet: bool,\n    },\n}\n",
    "thor.rb": "class Shop < Thor\n  desc 'ship ORDER', 'Ship it'\n  option :dry_run\n"
    "  option :quiet\nend\n",
    "Picocli.java": '@Command(name = "ship")\nclass A {\n  @Option(names = {"-n", "--dry-run"})\n'
    '  boolean n;\n  @Option(names = "--quiet")\n  boolean q;\n}\n',
    "Clikt.kt": "class Ship : CliktCommand() {\n  val dryRun by option().flag()\n"
    "  val quiet by option().flag()\n}\n",
    "Program.cs": 'var c = new Command("ship", "Ship it");\nc.Add(new Option<bool>("--dry-run"));\n'
    'c.Add(new Option<bool>("--quiet"));\n',
    "Symfony.php": "<?php\nuse Symfony\\Console;\n$this->setName('ship')\n"
    "  ->addOption('dry-run', 'n')\n  ->addOption('quiet', 'q');\n",
    "Parser.swift": "struct Ship: ParsableCommand {\n  @Flag var dryRun = false\n"
    '  @Flag(help: "Say less") var quiet = false\n}\n',
    "case.sh": 'case "$1" in\n  ship) go ;;\n  -n|--dry-run) n=1 ;;\n  --quiet) q=1 ;;\nesac\n',
}
README = "```sh\nshop ship --dry-run\ngit push --dry-run\nother ship --dry-run\n```\n"


def renamed(source, pairs):
    for old, new in pairs:
        source = source.replace(old, new)
    return source


@pytest.mark.parametrize("name", PARSERS)
def test_a_lost_flag_and_a_lost_subcommand_are_broken_for_the_projects_program(repo, name):
    path, source = f"src/{name}", PARSERS[name]
    repo.commit({**PROGRAM, "README.md": README, path: source})
    assert repo.broken() == []
    source = renamed(source, [("dry", "trial")])
    repo.commit({path: source})
    assert [(f["line"], f["kind"], f["text"]) for f in repo.findings()] == [
        (2, "flag", "--dry-run")
    ]
    repo.commit({path: renamed(source, [("ship", "send"), ("Ship", "Send")])})
    assert [(f["line"], f["text"]) for f in repo.findings()] == [(2, "ship"), (2, "--dry-run")]


def test_spans_and_pasted_help_are_read_and_fixed(repo):
    text = (
        "Add `--dry-run` to try it.\n\n```\nUsage: shop ship [OPTIONS]\n\nOptions:\n"
        "  -n, --dry-run  Try it\n  --quiet        Say less\n```\n"
    )
    source = PARSERS["argparse.py"]
    repo.commit({**PROGRAM, "README.md": text, "cli.py": source})
    repo.commit({"cli.py": source.replace("dry-run", "preview")})
    assert [each["line"] for each in repo.findings()] == [1, 7]
    assert repo.run("check", "--fix").code == 0
    assert repo.read("README.md") == text.replace("dry-run", "preview")


def test_a_flag_that_only_another_subcommand_keeps_is_broken(repo):
    source = PARSERS["argparse.py"]
    other = source.replace("ship", "stock")
    repo.commit({**PROGRAM, "README.md": README, "cli.py": source + other})
    repo.commit({"cli.py": source.replace('p.add_argument("-n", "--dry-run")\n', "") + other})
    assert repo.broken() == ["--dry-run"]


@pytest.mark.parametrize(
    "after",
    [
        'p.add_argument("--dry-run")\np = sub.add_parser("ship")\n',
        'p = sub.add_parser("ship")\nFLAGS = ["--dry-run"]\n',
        'p = sub.add_parser("ship")\np.add_argument("--preview", aliases=["dry-run"])\n',
    ],
)
def test_a_flag_that_is_declared_in_another_way_is_not_broken(repo, after):
    repo.commit({**PROGRAM, "README.md": README, "cli.py": PARSERS["argparse.py"]})
    repo.commit({"cli.py": after})
    assert repo.broken() == []


def test_a_flag_that_a_helper_declares_is_not_broken(repo):
    source = PARSERS["argparse.py"]
    repo.commit({**PROGRAM, "README.md": README, "cli.py": source})
    without = source.replace('p.add_argument("-n", "--dry-run")\n', "")
    repo.commit({"cli.py": without, "ship.py": 'add("-n", "--dry-run", help="Try it")\n'})
    assert repo.broken() == []


def test_a_parser_rewritten_in_an_unknown_form_loses_no_flags(repo):
    names = ["dry-run", "quiet", "force", "watch"]
    source = "".join(f"program.option('--{name}', 'Help');\n" for name in names)
    repo.commit({**PROGRAM, "README.md": README, "cli.js": source})
    repo.commit({"cli.js": "parse(table);\n", "table.js": f"const table = {names};\n"})
    assert repo.broken() == []


def test_a_scripts_flags_are_its_own(repo):
    text = "Run `./tools/a.sh --dry-run` and `./tools/b.sh --dry-run`.\n"
    source = PARSERS["case.sh"]
    repo.commit({"AGENTS.md": text, "tools/a.sh": source, "tools/b.sh": source})
    repo.commit({"tools/b.sh": source.replace("dry", "trial")})
    assert [each["column"] for each in repo.findings()] == [text.rindex("--") + 1]
