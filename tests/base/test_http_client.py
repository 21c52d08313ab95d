import pytest

from reviewtool.base.http_client import client_options


@pytest.mark.parametrize("url", ["https://127.0.0.1", "https://a.invalid", "http://a.invalid"])
def test_certificates_are_loaded_wherever_tls_or_a_proxy_may_be_used(url):
    assert client_options(url)["verify"] is True


def test_plain_http_on_loopback_uses_no_proxy_and_loads_no_certificates():
    options = client_options("http://localhost:11434/v1")
    assert (options["trust_env"], options["verify"].get_ca_certs()) == (False, [])
