"""Tell from its name that a file exists to hold credentials."""

_KEY_STORES = (
    *(".p12", ".pfx", ".pkcs12", ".jks", ".jceks", ".bks", ".keystore", ".keytab", ".kdb"),
    *(".kdbx", ".keychain", ".keychain-db", ".psafe3", ".p8", ".pk8", "secring.gpg"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"),
)
_PARTS = frozenset(
    """
    env envrc netrc pgpass htpasswd npmrc pypirc s3cfg boto dockercfg kubeconfig authinfo
    credential credentials creds secret secrets password passwords passwd pass pw passphrase
    token apikey key logins userlist
    """.split()
)
_TEMPLATES = frozenset("example sample template tmpl tpl dist default defaults test j2".split())
# A document or a program that is named after credentials is about them.
_OTHER_CONTENT = frozenset(
    """
    md mdx markdown rst adoc html htm erb pdf docx svg png jpg pub py rb go rs java kt cs c h cpp
    php js mjs ts tsx jsx sh tf css
    """.split()
)
_AS_SPACES = str.maketrans("._-", "   ")


def is_key_store(path: str) -> bool:
    """Say whether the file holds private keys in a form that may not be text."""
    name = path.rpartition("/")[2].lower()
    return name.endswith(_KEY_STORES) and "truststore" not in name


def holds_credentials(path: str) -> bool:
    """Say whether values in this file need less evidence. A template's do not."""
    folder, _, name = path.lower().rpartition("/")
    parts = name.translate(_AS_SPACES).split()
    if not parts or parts[-1] in _OTHER_CONTENT or not _TEMPLATES.isdisjoint(parts):
        return False
    if parts[-1] in ("yaml", "yml", "json"):  # Such as a manifest that refers to a secret.
        return parts[0] in ("secrets", "credentials", "passwords") and len(parts) == 2
    is_in_secrets = folder.rpartition("/")[2] in ("secrets", ".secrets")
    return is_in_secrets or is_key_store(name) or not _PARTS.isdisjoint(parts)
