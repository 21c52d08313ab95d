"""Each rule, in each language: an edit that is a lead, and one like it that is not."""

import pytest

from reviewtool.leads import RULE_TITLES, find_leads
from reviewtool.leads.rules import PATH_RULES, RULES
from tests.support.changes import make_change

LONG = "def pay(\n    a,\n    b,\n    c,\n    d,\n{}    e,\n    f,\n    g,\n    h,\n):\n    pass"
PY_TEST = "def test_refund():\n    refund(card)\n    assert card.total == 0\n    assert card.open"
JS_TEST = "it('refunds', () => {\n  refund(card)\n  expect(card.total).toBe(0)\n})"
GO_TEST = 'func TestRefund(t *testing.T) {\n\tif refund() != 0 {\n\t\tt.Fatal("no")\n\t}\n}'
RS_TEST = "#[test]\nfn refunds() {\n    refund();\n    assert_eq!(total(), 0);\n}"
RB_TEST = "it 'refunds' do\n  refund\n  expect(total).to eq 0\nend"
JAVA_TEST = "@Test\nvoid refunds() {\n  refund();\n  assertEquals(0, total());\n}"
TESTS = [
    ("tests/test_pay.py", PY_TEST, "test_refund"),
    ("src/pay.test.ts", JS_TEST, "refunds"),
    ("pay_test.go", GO_TEST, "TestRefund"),
    ("src/pay.rs", RS_TEST, "refunds"),
    ("spec/pay_spec.rb", RB_TEST, "refunds"),
    ("src/test/java/PayTest.java", JAVA_TEST, "refunds"),
]

# By rule: the path, a template, and what fills it before, in a lead, and in a near miss.
CASES = {
    "constant": [
        ("a.py", "MAX_RETRIES = {}", "3", "5", "3  # enough"),
        ("a.py", "LEVEL: int = {}", "logging.INFO", "log.DEBUG", "log.INFO"),
        ("a.py", "CODES = [\n  1,\n  2,\n  3,\n  4,\n  {},\n]", "5000", "6", "5_000"),
        (
            "a.py",
            "{}",
            "A_URL = 'a'\nVERSION = 1",
            "A_URL = 'b'\nVERSION = 1",
            'A_URL = "a"\nVERSION = 2',
        ),
        ("a.ts", "export const {};", "LIMIT = 10", "LIMIT = 20", "LIMIT: number = 10"),
        (
            "a.go",
            "const (\n\tmaxWait{}\n)",
            " = 3 * time.Second",
            " = 3 * time.Hour",
            "  = 3*time.Second",
        ),
        ("a.rs", "const {};", "MAX: u8 = 3", "MAX: u8 = 4", "MOST: u8 = 3"),
        ("a.c", "#define TRIES {}", "3", "4", "3 /* enough */"),
        (
            "a.py",
            "PAY_HELP = 'Pays {}",
            "a bill'\nTRIES = 1",
            "a bill'\nTRIES = 2",
            "it'\nTRIES = 1",
        ),
        ("a.rb", "  RETRIES = {}", "3", "4", "3 # tries"),
        (
            "A.java",
            "{};",
            "static final int N = 1",
            "static final int N = 2",
            "private static final int N = 1",
        ),
    ],
    "default": [
        ("a.py", "def get(url, timeout={}): ...", "30", "None", "DEFAULT_TIMEOUT"),
        ("a.py", LONG, "    wait=1,\n", "    wait=2,\n", "    wait: int = 1,\n"),
        ("a.py", "add_argument('--port', {})", "default=80", "default=81", "type=int, default=80"),
        (
            "a.py",
            "{}",
            "n = os.getenv('N', '3')",
            "n = os.getenv('N', '4')",
            'm = os.getenv("N", "3")',
        ),
        ("a.py", "class Settings:\n    debug: {}", "bool = False", "bool = True", "Flag = False"),
        ("a.js", "export function f({{ {} }} = {{}}) {{}}", "a = 1, b", "a = 2, b", "b, a = 1"),
        (
            "a.ts",
            "const {};",
            "n = opts.retries ?? 3",
            "n = opts.retries ?? 9",
            "m = o.retries ?? 3",
        ),
        ("a.go", '\tflag.Int("port", {})', '80, "port"', '81, "port"', '80, "the port"'),
        (
            "a.rs",
            "let {};",
            "n = wait.unwrap_or(3)",
            "n = wait.unwrap_or(4)",
            "m = wait.unwrap_or(3)",
        ),
        ("a.rb", "def get(url, mode: {})\nend", "'a'", "'b'", '"a"'),
        (
            "A.java",
            "{}",
            'n = p.getOrDefault("n", 3);',
            'n = p.getOrDefault("n", 4);',
            'm = q.getOrDefault("n", 3);',
        ),
        (
            "config/app.yml",
            "{}",
            "pool: 5\nversion: 1",
            "pool: 50\nversion: 1",
            "pool: 5\nversion: 2",
        ),
    ],
    "signature": [
        ("a.go", "func Put(v {}) {{}}", "interface{}", "string", "any"),
        ("a.ts", "export function f(o: {{ a: T{} }}) {{}}", "", "; b: T", "; b?: T"),
        ("a.py", "def pay({}): ...", "card", "card, key", "card: Card"),
        (
            "a.py",
            "def {}: ...",
            "pay(a): ...\ndef _fee(a)",
            "pay(b): ...\ndef _fee(a)",
            "pay(a): ...\ndef _fee(b)",
        ),
        ("a.py", "def pay({}): ...", "a, b, *, c, d", "b, a, *, c, d", "a, b, *, d, c"),
        (
            "a.py",
            "class A:\n    def pay({}): ...",
            "self, a=1",
            "self, a",
            "\n        self,\n        a=1,\n    ",
        ),
        ("a.py", "def pay(a{}): ...", "", ", *, key", ", key=None, *, wait=None"),
        ("a.ts", "export function pay(a: A{}) {{}}", "", ", b: B", ", b?: B"),
        ("a.d.ts", "declare const api: {{\n  get(a: {}): B\n}}", "A", "C", "A | C"),
        ("a.py", "{}def pay(a): ...", "", "async ", "@cache\n"),
        ("a.py", LONG, "", "    key,\n", "    # the rest\n"),
        (
            "a.ts",
            "export function pay({}) {{}}",
            "card: Card",
            "card: Card, key: string",
            "c: Card",
        ),
        ("a.js", "class A {{\n  pay({}) {{\n  }}\n}}", "card", "card, key", "token"),
        (
            "a.go",
            "func Pay{} {{}}",
            "(a, b int) error",
            "(a, b int) (int, error)",
            "(x int, y int) (err error)",
        ),
        ("a.rs", "pub fn pay({}) {{}}", "card: &Card", "card: &mut Card", "mut c: &Card"),
        ("a.rb", "def pay({})\nend", "card, key:", "card, token:", "visa, key:"),
        (
            "A.java",
            "public {} {{}}",
            "void pay(Card c)",
            "int pay(Card c)",
            "void pay(final Card card)",
        ),
    ],
    "test-deleted": [
        (path, "{}", test, "", test.replace(name, f"{name[:4]}Other")) for path, test, name in TESTS
    ],
    "assertion-removed": [
        (
            "tests/test_a.py",
            PY_TEST + "\n    {}",
            "assert sent",
            "# assert sent",
            "assert sent is True",
        ),
        (
            "a.test.js",
            "it('a', () => {{\n  {}\n}})",
            "expect(a).toBe(1)",
            "log(a)",
            "expect(a).toEqual(1)",
        ),
        (
            "a_test.go",
            "func TestA(t *T) {{\n\t{}\n}}",
            "require.Nil(t, e)",
            "log(e)",
            "assert.Nil(t, e)",
        ),
        (
            "src/a.rs",
            "#[test]\nfn a() {{\n    {}\n}}",
            "assert!(a);",
            "run(a);",
            "assert_eq!(a, true);",
        ),
        ("spec/a_spec.rb", "it 'a' do\n  {}\nend", "expect(a).to eq 1", "a", "expect(a).to be 1"),
        (
            "ATest.java",
            "@Test\nvoid a() {{\n  {}\n}}",
            "verify(bank);",
            "bank();",
            "verifyAll(bank);",
        ),
    ],
    "test-skipped": [
        ("tests/test_a.py", "{}\n" + PY_TEST, "", "@pytest.mark.skip", "@pytest.mark.slow"),
        ("a.spec.ts", "{}('a', () => {{}})", "it", "it.skip", "it.concurrent"),
        ("a_test.go", "func TestA(t *T) {{\n\t{}\n}}", "", 't.Skip("flaky")', '// t.Skip("flaky")'),
        ("src/a.rs", "#[test]\n{}\nfn a() {{}}", "", "#[ignore]", "#[should_panic]"),
        ("spec/a_spec.rb", "it 'a' do\n  {}\nend", "", "skip 'flaky'", "skip = 2"),
        ("ATest.java", "{}\n@Test\nvoid a() {{}}", "", "@Disabled", "@Tag(slow)"),
    ],
    "error-swallowed": [
        ("a.py", "try:\n    go()\nexcept OSError:\n    {}", "raise", "# fine\n    pass", "log()"),
        (
            "a.py",
            "try:\n    go()\n{}",
            "finally: x",
            "except Exception:\n    return None",
            "except ImportError:\n    pass",
        ),
        ("a.py", "with {}:", "lock", "contextlib.suppress(OSError)", "suppress(KeyboardInterrupt)"),
        ("a.js", "try {{ go() }} catch (e) {{{}}}", " throw e ", "\n  // fine\n", " log(e) "),
        ("a.ts", "go(){}", "", ".catch(() => {})", ".catch((e) => { log(e) })"),
        ("a.go", "\t{}", "err = save()", "_ = save()", "_ = file.Close()"),
        ("a.go", "if err != nil {{\n\t{}\n}}", "return err", "return nil", "return nil, err"),
        (
            "a.js",
            "try {{ go() }} catch (e) {{ {} }}",
            "throw e",
            "log(e); return null",
            "return fail(e)",
        ),
        (
            "a.py",
            "try:\n    a = go()\nexcept KeyError{}",
            ": raise",
            ":\n    a = 0",
            " as e:\n    raise Late from e",
        ),
        ("a.rs", "fn a() {{ {} }}", "read()?", "read().ok()?", "read().map_err(wrap)?"),
        (
            "a.rs",
            "fn a() {{ match read() {{ Ok(a) => a, {} }} }}",
            "",
            "Err(_) => 0",
            "Err(e) => bail!(e)",
        ),
        (
            "a.go",
            "func a() {{\n\t{}\n}}",
            "_ = save(a)",
            "_ = save(a)\n\t_ = send()",
            "_ = save(a, b)",
        ),
        (
            "a.vue",
            "<p>it's</p>\n<script>\ntry {{ go() }} catch {{{}}}\n</script>",
            " log() ",
            "",
            " warn() ",
        ),
        ("a.rb", "begin\n  go\n{}\nend", "ensure", "rescue Gem::LoadError", "rescue LoadError"),
        ("a.rs", "    {}", "save()?;", "save().ok();", "let saved = save().ok();"),
        ("a.rb", "begin\n  go\nrescue IOError\n  {}\nend", "raise", "nil", "retry"),
        ("A.java", "try {{ go(); }} catch (E e) {{{}}}", " throw e; ", " ", " log(e); "),
    ],
    "check-silenced": [
        ("a.py", "go(){}", "", "  # noqa: E501, S101", "  # noqa: E501"),
        ("a.py", "x = f(){}", "", "  # type: ignore[arg-type]", " + '# noqa'"),
        ("a.py", "{}", "x = 1  # noqa: E1", "x = 1  # noqa: E1, F2", "y = 2  # noqa: E1"),
        ("a.ts", "{}\ngo()", "", "// @ts-ignore", "// ignore the rest"),
        ("a.go", "go(){}", "", " //nolint:errcheck", " // no lint needed"),
        ("a.rs", "{}\nfn a() {{}}", "", "#[allow(dead_code)]", "#[deny(dead_code)]"),
        ("a.rb", "go # rubocop:{} Style/X", "x", "disable", "enable"),
        ("A.java", "{}\nvoid a() {{}}", "", '@SuppressWarnings("unchecked")', "@Override"),
        ("tsconfig.json", '{{\n  "strict": {}\n}}', "true", "false", 'true,\n  "pretty": false'),
    ],
    "assertion-changed": [
        ("test_a.py", "def test_a():\n    assert f() == {}", '"ab"', '"ac"', '"a" + "b"'),
        (
            "test_a.py",
            "def test_a():\n    assert {}",
            "a.code == 400",
            "a.code == 200",
            "b.code == 400",
        ),
        ("test_a.py", "def test_a():\n    assert {}", "a.total == b", "a.total", "b == a.total"),
        ("a.test.ts", "expect(a).{}", "toBe(1)", "toBeDefined()", "toEqual(1)"),
        ("a.test.js", "expect(a).toEqual({{\n  b: 1,\n  {}\n}})", "c: 2,", "c: 3,", "c: 2, d: 3"),
        (
            "a_test.go",
            'func TestA() {{\n\tif {} {{\n\t\tt.Fatal("no")\n\t}}\n}}',
            "n != 3",
            "n != 4",
            "m != 3",
        ),
        (
            "a_test.go",
            "var cases = []T{{{{{}}}}}",
            "in: 1, want: 2",
            "in: 1, want: 3",
            "in: 5, want: 2",
        ),
        ("src/a.rs", "#[test]\nfn a() {{\n    assert_eq!({});\n}}", "a, 1", "a, 2", 'a, 1, "why"'),
        ("spec/a_spec.rb", "it 'a' do\n  expect(a).to {}\nend", "eq 1", "be_truthy", "eq(1)"),
        (
            "ATest.java",
            "@Test void a() {{\n  {};\n}}",
            "assertEquals(b, a)",
            "assertNotNull(a)",
            "assertEquals(a, b)",
        ),
    ],
    "security": [
        ("a.py", "def f(a):\n    show({})", "sanitize(a)", "a", "escape(a)"),
        ("a.py", "def f(a):\n    show({})", "a", "escape(a)", "re.escape(a)"),
        ("a.py", "get(url{})", "", ", verify=False", ", verify=True"),
        ("a.go", "var c = Config{{{}}}", "", "InsecureSkipVerify: true", "ServerName: host"),
        ("a.js", "node.{} = text", "title", "innerHTML", "textContent"),
        ("a.py", "show({})", "escape(name)", "name", "escape(title)"),
        ("a.rb", "{}\nshow", "", "check_permission(user)", "# check_permission(user)"),
    ],
    "side-effect": [
        ("a.rb", "{}", "", "`git status`", "# see `git status`"),
        ("a.py", "{}", "", "requests.post(url)", 'HELP = """\nrequests.post(url)\n"""'),
        ("a.ts", "{}", "", "await fetch(url)", "cache.fetch(key)"),
        ("a.go", "func a() {{ {} }}", "", 'exec.Command("git")', 'log("exec.Command(git)")'),
        ("a.rs", "fn a() {{ {} }}", "", "fs::write(path, data)", "fs::read(path)"),
        ("a.py", "open(path{})", "", ', "w"', ', "rb"'),
        ("a.rb", "{}", "", "FileUtils.rm_rf(path)", "File.read(path)"),
        ("A.java", "void a() {{ {}; }}", "", "new ProcessBuilder(line)", "new StringBuilder(line)"),
    ],
    "route": [
        ("a.py", "{}\ndef _pay(): ...", "", '@app.post("/pay")', "@cache"),
        ("a.js", "{}", "app.get('/pay', pay)", "", "app.get('/pay', log, pay)"),
        ("a.go", "func a() {{ {} }}", "", 'mux.HandleFunc("GET /pay", pay)', 'tree.Get("/pay")'),
    ],
    "concurrency": [
        ("a.go", "func a() {{\n\t{}\n}}", "send()", "go send()", "resend()"),
        ("a.py", "{}", "", "threading.Thread(target=send)", "threading.get_ident()"),
        ("a.rs", "fn a() {{ {} }}", "", "tokio::spawn(send())", "send().await"),
    ],
    "option": [
        ("a.py", "add_argument(\n    {}\n)", '"names",', '"-r",\n    "--read",', '"paths",'),
        ("a.rs", "struct A {{\n    {}\n    dry: bool,\n}}", "", "#[arg(long)]", "#[doc(hidden)]"),
        ("a.py", "{}", 'add_argument("--dry", help="a")', "", 'add_argument("--dry", help="b")'),
        ("a.go", "func a() {{ {} }}", "", 'os.Getenv("PAY_URL")', "os.Getpid()"),
        ("a.ts", "interface PayOptions {{\n  a: A\n  {}\n}}", "", "retry?: boolean", "// retry"),
    ],
    "format": [
        (
            "a.go",
            "type a struct {{\n\tId int {}\n}}",
            '`json:"id"`',
            '`json:"key"`',
            ' `json:"id"`',
        ),
        ("a.rs", "#[derive(Serialize)]\nstruct A {{\n    a: {},\n}}", "u8", "String", " u8"),
        (
            "a.py",
            "def to_json(a):\n    return {{{}}}",
            '"id": a, "b": 1',
            '"id": a',
            '"b": 1, "id": a',
        ),
        ("a.py", 'run("""\n{}\n""")', "", "ALTER TABLE cart ADD total", "SELECT total FROM cart"),
    ],
    "export": [
        ("a.py", "{}\nx = 1", "def pay(): ...\ndef _a(): ...", "def _a(): ...", "def pay(): ..."),
        ("a.ts", "{}function pay() {{}}", "export ", "", "export /* why */ "),
        ("a.js", "module.exports = {{ {} }}", "pay, refund", "pay", "refund, pay"),
        ("a.go", "func {}() {{\n\tsend()\n}}", "Pay", "Charge", "Pay "),
        ("a.rs", "{}fn pay() {{}}", "", "pub ", "pub(crate) "),
        (
            "A.java",
            "public class A {{\n  {} void pay() {{}}\n}}",
            "public",
            "private",
            "public final",
        ),
        ("a.ts", "/** {} */\nexport function pay() {{}}", "Pays.", "@deprecated", "Charges."),
    ],
    "limit": [
        ("a.py", "get(url{})", "", ", timeout=30", ", timeout=wait"),
        (
            "a.go",
            "func a() {{\n\t{}\n}}",
            "wait(5)",
            "maxWait := 9\n\twait(5)",
            "maxWait := 5\n\twait(maxWait)",
        ),
        ("a.js", "get({{ {} }})", "retries: 2", "retries: 9", "retries: 2, admin: 1"),
        ("a.rb", "{}", "", "DEFAULT_MODE = 'fast'", "MODE_NAME = 'fast'"),
    ],
    "condition": [
        ("a.go", "func f() bool {{\n\treturn {}\n}}", "a > 1", "a > 1 && b", "b > 1"),
        (
            "a.py",
            "def f():\n    if {}:\n        go()",
            "size > most",
            "size >= most",
            "count > most",
        ),
        ("a.py", "def f():\n    if {}:\n        go()", "paid", "not paid", "(paid)"),
        ("a.js", "function f() {{\n  if ({}) go()\n}}", "a.paid", "a.paid || a.free", "b.paid"),
        (
            "a.go",
            "func f() {{\n\t{}\n\tpay()\n}}",
            "",
            "if n < 0 {\n\t\treturn nil\n\t}",
            "if err != nil {\n\t\treturn err\n\t}",
        ),
        ("a.rb", "def f\n  {}\n  pay\nend", "raise Late if late?", "", "ensure_on_time(order)"),
        (
            "a.rs",
            "fn f() {{\n    {}\n    pay();\n}}",
            "",
            "if a.is_free() { skip(); }",
            'if a.is_free() { debug!("free"); }',
        ),
        (
            "A.java",
            "void f() {{\n  {}\n  pay();\n}}",
            "if (n < 0) throw new E();",
            "",
            "if (m < 0) throw new E();",
        ),
    ],
    "behaviour": [
        ("a.py", "def f():\n    pay({})", "a[1]", "a[1:]", "a[1],"),
        ("a.py", "def f():\n    {}", "pay(a - b)", "pay(a + b)", "pay(\n        a - b,\n    )"),
        ("a.py", "def f():\n    {}", "a.n: int = f(2)", "a.n: int = f(3)", "a.n = f(2)"),
        ("a.go", "func f() {{\n\t{}\n}}", "_ = save(a)", '_ = save("b")', "_ = save(a, b)"),
        (
            "a.go",
            "func f() {{\n\t{0[0]}\n\tread(a, b)\n\tread(c, d)\n\t{0[1]}\n}}",
            ("mu.Lock()", ""),
            ("", "mu.Lock()"),
            ("mu.Lock() // first", ""),
        ),
        ("a.js", "function f() {{\n  {}\n  go()\n}}", "", "cache.clear()", "console.log(cache)"),
        ("a.rs", "fn f() {{\n    {}\n}}", 'w!("v{}", n);', 'w!("r{}", n);', 'w!("v{n}");'),
        ("a.rb", "def f\n  {}\nend", "a = b || env['B']", "a = b", 'a = b || env["B"]'),
        (
            "A.java",
            "void f() {{\n  {}\n}}",
            "put(a, true);",
            "put(a, false);",
            "this.put(a, true);",
        ),
        ("a.c", "void f() {{\n  {}\n}}", "n = a + 1;", "n = a - 1;", "n = a + 1; // one more"),
    ],
    "permissions": [
        ("a.py", "{}", "", "os.chmod(path, 0o777)", "# no chmod (yet)"),
        ("a.py", "{}\ndef view(): ...", "@login_required", "", "@login_required\n@admin_required"),
        ("setup.sql", "{}", "", "GRANT ALL ON db TO app;", "SELECT grant FROM db;"),
        ("deploy/job.yml", "permissions:\n  contents: {}", "read", "write", "none"),
    ],
}
EDITS = [
    pytest.param(rule, path, *map(template.format, fillings), id=f"{rule}-{path}")
    for rule, cases in CASES.items()
    for path, template, *fillings in cases
]


def rules_of(path, old, new):
    return [lead.rule for lead in find_leads(make_change({path: (old, new)}))]


@pytest.mark.parametrize(("rule", "path", "before", "after", "near_miss"), EDITS)
def test_a_rule_finds_its_edit_and_not_the_near_miss(rule, path, before, after, near_miss):
    assert [name for name in rules_of(path, before, after) if name != "untested"] == [rule]
    assert set(rules_of(path, before, near_miss)) <= {"untested", "behaviour"} - {rule}


@pytest.mark.parametrize(("rule", "path", "before", "after", "near_miss"), EDITS)
def test_code_that_moves_within_a_file_is_no_lead(rule, path, before, after, near_miss):
    rest = "\n".join(f"step{number}();" for number in range(20))
    assert rules_of(path, f"{after}\n{rest}", f"{rest}\n{after}") == []


@pytest.mark.parametrize(
    ("rule", "path", "near_miss"),
    [
        ("ci", ".github/workflows/test.yml", ".github/ISSUE_TEMPLATE/bug.yml"),
        ("ci", ".gitlab-ci.yml", "docs/gitlab-ci.md"),
        ("migration", "shop/migrations/0002_total.py", "shop/migrations/__init__.py"),
        ("migration", "db/migrate/20240101_add_total.rb", "tests/migrations/0001_a.py"),
        ("permissions", ".github/CODEOWNERS", "docs/permissions.md"),
    ],
)
def test_some_files_are_leads_by_their_path(rule, path, near_miss):
    assert rules_of(path, "# a", "# b") == [rule]
    assert rules_of(near_miss, "# a", "# b") == []


def test_every_rule_has_a_case_and_a_title():
    named = {rule.name for rule in RULES} | {name for name, _, _ in PATH_RULES}
    assert named == {*CASES, "dependency", "ci", "migration"}
    assert set(RULE_TITLES) == {*named, "untested", "module-deleted", "edited-move"}


def test_a_command_that_gains_a_parameter_breaks_no_caller():
    code = "@click.command()\ndef main({}): ..."
    assert rules_of("a.py", code.format("a"), code.format("a, b")) == []
