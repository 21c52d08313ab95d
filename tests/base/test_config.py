import pytest

from reviewtool.base.config import Config, load_config
from reviewtool.base.errors import BadInput
from tests.support.models import write_config

SETTINGS = """\
agent = "café"

[agents."café"]
command = "ask --system 'be brief'"
timeout = "90"

[limits]
calls_per_hour = "10"
"""


def test_with_no_file_nothing_is_on():
    config = load_config()
    assert config == Config()
    assert (config.agent, config.feedback.collector) == (None, None)
    assert (config.limits.calls_per_hour, config.limits.calls_per_question) == (30, 5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_it_reads_the_same_however_it_was_saved(home, encoding, line_end):
    write_config(home, SETTINGS.replace("\n", line_end).encode(encoding))
    config = load_config()
    agent = config.agents[config.agent]
    assert (agent.command, agent.timeout) == (("ask", "--system", "be brief"), 90)
    assert config.limits.calls_per_hour == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('agnet = "claude"', "agnet: is not a setting; did you mean agent?"),
        ("[limits]\ncalls-per-hour = 3", "did you mean calls_per_hour?"),
        ('[feedbak]\ncollector = "x"', "did you mean feedback?"),
        ('[limits]\nagent = "claude"', "limits.agent: belongs above the first [table]"),
        ("timeout = 3", "belongs under [agents.NAME]"),
        ('[agent.mine]\ncommand = "x"', "did you mean [agents.NAME]?"),
        ("agent = claude", "line 1, column 9"),
        ('```toml\nagent = "claude"\n```', "Remove the Markdown fence"),
        ("agent = “claude”", "straight double quotes"),
        ('[agents.a]\ncommand = "C:\\Users\\ask"', "single quotes"),
        ("[limits]\ndrafts = 0", "limits.drafts: must be greater than or equal to 1"),
        ("[agents.a]\ncommand = []", "must not be empty"),
        ('[agents.a]\nurl = "localhost:8080"', "starts with http://"),
        ('[agents.a]\nurl = "http://a b/\\u0001"', "must be a URL"),
        ('[agents.a]\nurl = "http://a"\ncommand = "b"', "but not both"),
        ('agent = "é"'.encode("latin-1"), "Save it as UTF-8"),
    ],
)
def test_a_fault_names_the_file_and_the_way_out(home, text, message):
    path = write_config(home, text)
    with pytest.raises(BadInput) as refusal:
        load_config()
    assert str(path) in str(refusal.value)
    assert message in str(refusal.value)


@pytest.mark.parametrize("line", ['api_key = "{}"', 'key_env = "{}"', 'url = "http://me:{}@host"'])
def test_a_key_in_the_file_is_refused_without_being_repeated(home, line):
    key = "made-up" + "-k3y"
    write_config(home, "[agents.a]\n" + line.format(key))
    with pytest.raises(BadInput, match=r"environment variable|password") as refusal:
        load_config()
    assert key not in str(refusal.value)
