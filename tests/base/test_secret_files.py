from reviewtool.base.secret_files import has_secret_name


def test_secret_files_are_known_by_their_usual_names_and_those_of_their_copies():
    names = """
        .env-prod .env_local .env~ prod.env.bak server.key.old secrets.yaml.bak site.pem.orig
        token.json api_key.txt config/api-keys.yml .vault_pass .s3cfg .my.cnf
    """
    assert [name for name in names.split() if not has_secret_name(name)] == []


def test_code_about_secrets_is_not_one():
    names = ["secrets.py", "token.go", "design/tokens.json", "api_key.ts", "environment.yml", "~"]
    assert [name for name in names if has_secret_name(name)] == []
