from truelore.api import Finding as Finding
from truelore.api import Hit as Hit
from truelore.api import Knowledge as Knowledge
from truelore.api import Outcome as Outcome
from truelore.api import Proposed as Proposed
from truelore.api import TrueloreError as TrueloreError
from truelore.api import Verdict as Verdict

__version__: str
