import json

import pytest

from reviewtool.base.secret_files import has_secret_name, secret_in


def test_secret_files_are_known_by_their_usual_names_and_those_of_their_copies():
    names = """
        .env-prod .env_local .env~ prod.env.bak server.key.old secrets.yaml.bak site.pem.orig
        token.json api_key.txt config/api-keys.yml .vault_pass .s3cfg .my.cnf prod.env.local
    """
    assert [name for name in names.split() if not has_secret_name(name)] == []


def test_code_about_secrets_is_not_one():
    names = ["secrets.py", "token.go", "design/tokens.json", "api_key.ts", "environment.yml", "~"]
    assert [name for name in names if has_secret_name(name)] == []


KEY = "-----BEGIN " + "PRIVATE KEY-----\n" + "Ab1/" * 16 + "\n-----END PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        *(
            (name, "a\n")
            for name in """
                .env api/.env.production prod.env.local prod.env .env.bak .envrc id_rsa site.pem
                secrets.yaml secrets.prod.yaml config/credentials.json secrets/db_password.txt
                .aws/config .kube/config terraform.tfvars
            """.split()  # noqa: SIM905
        ),
        ("deploy", KEY),
        (".env.example", f"KEY={KEY}"),
        ("gcp.json", json.dumps({"private_key": KEY})),
        ("auth.json", '{"password": "q8Zr1mW0pXv3Tn6L"}'),
        ("client_secret_12.json", '{"client_secret":"GOCSPX-q8Zr1mW0pXv3Tn6L"}'),
        ("secrets/stripe", "q8Zr1mW0pXv3Tn6L\n"),
    ],
)
def test_a_changed_file_is_kept_back_for_its_name_or_for_what_it_holds(path, text):
    assert secret_in(path, text.encode)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        *(
            (name, "PASSWORD=change-me\n")
            for name in """
                .env.example .env.local.sample example.env .env.dist secrets.example.yaml id_rsa.pub
                src/vite.env.d.ts secrets.py docs/credentials.md .docker/Dockerfile
                .github/workflows/secret-scan.yml .github/workflows/rotate-secrets.yml
            """.split()  # noqa: SIM905
        ),
        ("locales/en/auth.json", '{"password": "Password"}'),
        ("tests/credentials/expired.json", '{"token": "abc"}'),
        ("password-policy.yaml", "password: minimum_length_is_twelve\n"),
        ("pem.py", 'HEAD = "-----BEGIN ' + 'PRIVATE KEY-----"\n'),
    ],
)
def test_a_template_or_a_file_that_is_only_about_secrets_is_not(path, text):
    assert secret_in(path, text.encode) is None
