"""Each rule, in each language: an edit that is a lead, and one like it that is not."""

import pytest

from reviewtool.leads import find_leads
from reviewtool.leads.rules import KINDS
from tests.support.changes import make_change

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

CI = ".github/workflows/test.yml"
RANDOM = "q7Zr2LmW9vKd4TnB8yHs3FgJ6cPx5RwA1uEo"

# By rule: the path, a template, and what fills it before, in a lead, and in a near miss.
CASES = {
    "constant": [
        ("a.py", "MAX_RETRIES = {}", "3", "5", "3  # enough"),
        (
            "a.py",
            "{}",
            "DEBUG = False\nVERSION = 1",
            "DEBUG = True\nVERSION = 1",
            "DEBUG = False\nVERSION = 2",
        ),
        ("a.py", "WAIT: int = {}", "5000", "6000", "5_000"),
        ("a.ts", "export const {};", "LIMIT = 10", "LIMIT = 20", "LIMIT: number = 10"),
        ("a.rs", "const {};", "MAX: u8 = 3", "MAX: u8 = 4", "MOST: u8 = 3"),
        ("a.c", "#define TRIES {}", "3", "4", "3 /* enough */"),
        ("a.rb", "  RETRIES = {}", "3", "4", "3 # tries"),
        ("A.java", "static final int {};", "MOST = 1", "MOST = 2", "MOST = DEFAULT_MOST"),
    ],
    "limit": [
        ("a.py", "rows = query{}.all()", ".limit(100)", "", ".limit(most)"),
        ("a.py", "if len(word) < {}: refuse()", "12", "6", "least"),
        ("a.py", "limit('{}')", "5/minute", "500/minute", "5/minute', 'a"),
        ("a.go", "const writeWait = {}", "time.Second", "30 * time.Second", "slowWait"),
        ("a.rb", "@ends = -> {{ {}.from_now }}", "1.year", "10.years", "lifetime"),
        ("a.ts", "const rate = {{ windowMs: {} }}", "15 * 60_000", "60_000", "60_000 * 15"),
        ("a.py", "get(url{})", ", timeout=30", ", timeout=None", ", timeout=wait"),
        ("a.py", "get(url{})", ", timeout=30", "", ", timeout=30, tries=2"),
        ("a.py", "for attempt in range({}): go()", "3", "30", "ATTEMPTS"),
        ("a.js", "get({{ {} }})", "retries: 2", "retries: 9", "retries: 2, admin: 1"),
        ("a.js", "const maxBody = {}", "64 * 1024", "64 * 1024 * 1024", "64*1024"),
        ("a.go", "const maxWait = {}", "3 * time.Second", "3 * time.Hour", "3*time.Second"),
        (
            "a.go",
            "func a() {{\n\tif {} {{\n\t}}\n}}",
            "len(b) > 100",
            "len(b) > 900",
            "len(c) > 100",
        ),
        ("a.rs", "fn a() {{ b.timeout({}); }}", "secs(5)", "secs(500)", "wait"),
        ("a.rb", "Timeout.timeout({}) {{ go }}", "5", "300", "wait"),
        ("A.java", "void a() {{ c.{}; }}", "setTimeout(50)", "setTimeout(0)", "setTimeout(wait)"),
        (
            "config/app.yml",
            "{}",
            "pool: 5\nversion: 1",
            "pool: 50\nversion: 1",
            "pool: 5\nversion: 2",
        ),
    ],
    "default": [
        ("a.py", "def get(url, strict={}): ...", "True", "False", "DEFAULT_STRICT"),
        ("a.py", "add_argument('--port', {})", "default=80", "default=81", "type=int, default=80"),
        ("a.js", "export function f({}) {{}}", "a = 1", "a = 2", "a = 1, b = 2"),
        ("a.rb", "def get(url, fast = {})\nend", "true", "false", "FAST"),
        ("config/app.yml", "{}", "signup: false", "signup: true", "signup: false\ntheme: 1"),
    ],
    "test-deleted": [
        *(
            (path, "{}", test, "", test.replace(name, f"{name[:4]}Other"))
            for path, test, name in TESTS
        ),
        ("test_a.py", "def {}():\n    assert go(1)", "test_pay", "_test_pay", "test_charge"),
        ("a.rs", "{}\nfn a() {{\n    assert!(go());\n}}", "#[test]", "", "#[tokio::test]"),
        ("ATest.java", "{}\nvoid a() {{\n  assertTrue(go());\n}}", "@Test", "", "@RepeatedTest(2)"),
    ],
    "test-skipped": [
        ("test_a.py", "{}" + PY_TEST, "", "@pytest.mark.flaky\n", "@pytest.mark.slow\n"),
        ("tests/test_a.py", "{}\n" + PY_TEST, "", "@pytest.mark.skip", "@pytest.mark.slow"),
        ("test_a.py", "{}", "", "@unittest.skip\n" + PY_TEST, "@unittest.skipIf(WIN)\n" + PY_TEST),
        ("test_a.py", "def test_a():\n    {}\n    go()\n    assert a", "", "return", "setup()"),
        ("a.spec.ts", "{}('a', () => {{}})", "it", "it.skip", "it.concurrent"),
        ("a.spec.ts", "{}('a', () => {{}})", "it", "it.only", "test"),
        ("a.test.js", "test('a', {}() => {{}})", "", "{ skip: true }, ", "{ timeout: 9 }, "),
        (
            "a_test.go",
            "func TestA(t *T) {{\n\t{}\n\tgo1(t)\n}}",
            "",
            't.Skip("x")',
            '// t.Skip("x")',
        ),
        ("src/a.rs", "#[test]\n{}\nfn a() {{}}", "", "#[ignore]", "#[inline]"),
        ("spec/a_spec.rb", "it 'a' do\n  {}\n  go\nend", "", "skip 'flaky'", "skip = 2"),
        ("ATest.java", "{}\n@Test\nvoid a() {{}}", "", "@Disabled", "@Tag(slow)"),
    ],
    "test-empty": [
        (path, "{}", "", frame.format(empty), frame.format(sound))
        for path, frame, empty, sound in [
            ("test_a.py", "def test_a():\n    {}", "pay(card)", "check_paid(card)"),
            ("test_a.py", "def test_a():\n    assert {}", "True", "paid"),
            ("test_a.py", "def test_{}():\n    pay(card)", "pays", "does_not_raise"),
            (
                "test_a.py",
                "from {} import paid\ndef test_a():\n    paid(a)",
                "shop",
                "tests.helpers",
            ),
            ("a.test.js", "it('a', () => {{\n  expect(a){}\n}})", "", ".toBe(1)"),
            ("a.test.js", "it('a', () => {{\n  expect(a).toBe({})\n}})", "a", "b"),
            ("a_test.go", "func TestA(t *testing.T) {{\n\tpay({})\n}}", "card", "t, card"),
            ("a.rs", "#[test]\nfn a() {{\n    pay(){};\n}}", "", ".unwrap()"),
            ("a_test.rb", "def test_a\n  {}\nend", "card.pay", "pays_twice card"),
            ("ATest.java", "@Test\nvoid a() {{\n  assertTrue({});\n}}", "true", "paid"),
        ]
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
            "it('a', () => {{\n  expect(b).toBe(2)\n  {}\n}})",
            "expect(a).toBe(1)",
            "console.log(a)",
            "expect(a).toEqual(1)",
        ),
        (
            "a_test.go",
            "func TestA(t *T) {{\n\tgo1(t)\n\t{}\n}}",
            "require.Nil(t, e)",
            "log(e)",
            "assert.Nil(t, e)",
        ),
        (
            "src/a.rs",
            "#[test]\nfn a() {{\n    assert!(b);\n    {}\n}}",
            "assert!(a);",
            "let _ = a;",
            "assert_eq!(a, true);",
        ),
        (
            "spec/a_spec.rb",
            "it 'a' do\n  expect(b).to eq 2\n  {}\nend",
            "expect(a).to eq 1",
            "",
            "expect(a).to be 1",
        ),
        (
            "ATest.java",
            "@Test\nvoid a() {{\n  assertTrue(b);\n  {}\n}}",
            "verify(bank);",
            "",
            "verifyAll(bank);",
        ),
    ],
    "assertion-changed": [
        ("test_a.py", "def test_a():\n    assert {}", "a == b", "set(a) == set(b)", "b == a"),
        ("test_a.py", "def test_a():\n    assert {}", "a == b", "len(a) == len(b)", "b == a"),
        ("test_a.py", "def test_a():\n    assert {}", "a.b == 1", "a.ok", "a.c == 1"),
        ("test_a.py", "def test_a():\n    {}assert a", "", "if a:\n        ", "b()\n    "),
        ("a.test.js", "assert.{}(a, b)", "strictEqual", "equal", "deepStrictEqual"),
        ("a.test.js", "expect(a).toHaveBeenCalled{}", "Times(1)", "()", "Times(1);"),
        ("test_a.py", "def test_a():\n    assert {}", "a.b and a.c", "a.b", "a.b and a.c and a.d"),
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
            "tests/a.rs",
            "#[test]\nfn a() {{\n    assert_eq!({});\n}}",
            "a, 1",
            "a, 2",
            'a, 1, "why"',
        ),
        ("spec/a_spec.rb", "it 'a' do\n  expect(a).to {}\nend", "eq 1", "be_truthy", "eq(1)"),
        (
            "ATest.java",
            "@Test void a() {{\n  {};\n}}",
            "assertEquals(b, a)",
            "assertNotNull(a)",
            "assertEquals(a, b)",
        ),
        ("test_a.py", "def test_a():\n    assert {}", "f('a') == 1", "f('a') == 2", "f('b') == 2"),
        ("test_a.py", "def test_a():\n    assert f() {}", "== 3", ">= 3", "== 3, 'why'"),
        (
            "test_a.py",
            "def test_a():\n    with pytest.raises({}):\n        f()",
            "E",
            "Exception",
            "E, match='a'",
        ),
    ],
    "ci": [
        (CI, "steps:\n- run: cargo {}", "test", "check", "nextest run"),
        (CI, "steps:\n- run: go test {}", "./...", "-short ./...", "-v ./..."),
        (CI, "steps:\n- run: pytest{}", "", " tests/unit", " -v"),
        ("ruff.toml", "ignore = [{}]", "", '"F821"', '"D102"'),
        (".eslintrc.json", '{{\n"eqeqeq": {}\n}}', "1", "0", "2"),
        (CI, "steps:\n- run: pytest {}", "tests", "tests/unit", "tests docs"),
        (".rubocop.yml", "Size:\n  Max: {}", "20", "80", "10"),
        (CI, "steps:\n- run: pytest{}", "", " || true", " -q"),
        (CI, "steps:\n- run: pytest{}", "", " --deselect a.py", " --cov"),
        (CI, "steps:\n- run: go build\n{}", "- run: go test ./...", "", "- run: make test"),
        (CI, "steps:\n- run: npm test\n  {}", "", "continue-on-error: true", "timeout-minutes: 5"),
        (CI, "steps:\n- run: {}", "flake8 .", "echo ok", "ruff check ."),
        ("Makefile", "lint:\n\tcargo clippy{}", " -- -D warnings", "", " --all -- -D warnings"),
        ("package.json", '{{\n"test": "{}"\n}}', "tsc && jest", "jest", "tsc && vitest"),
        ("tsconfig.json", '{{\n  "strict": {}\n}}', "true", "false", 'true,\n  "pretty": false'),
        ("pyproject.toml", "[a]\nfail_under = {}", "90", "70", "95"),
        ("ruff.toml", "ignore = [{}]", '"E1", "E2"', '"E1", "E2", "F8"', '"E1"'),
        (".golangci.yml", "enable:\n  - govet\n{}", "  - errcheck", "", "  - errcheck\n  - gosec"),
        ("eslint.config.js", "rules = {{\n'no-undef': '{}',\n}}", "warn", "off", "error"),
        ("pom.xml", "<a>\n<skipTests>{}</skipTests>\n</a>", "${skip}", "true", "false"),
    ],
    "check-silenced": [
        ("a.py", "go(){}", "", "  # noqa: E501, S101", "  # noqa: E501"),
        ("a.py", "x = f(){}", "", "  # type: ignore[arg-type]", " + '# noqa'"),
        ("a.py", "{}", "", "go()  # type: ignore", "go()  # type: ignore[misc]"),
        ("a.py", "go()  # type: ignore{}", "[a, b]", "", "[a]"),
        ("a.ts", "{}\ngo()", "", "// @ts-ignore", "// ignore the rest"),
        ("a.go", "go(){}", "", " //nolint:errcheck", " // no lint needed"),
        ("a.rs", "{}\nfn a() {{}}", "", "#[allow(dead_code)]", "#[deny(dead_code)]"),
        ("a.rb", "go # rubocop:{} Lint/Void", "x", "disable", "enable"),
        ("A.java", "{}\nvoid a() {{}}", "", '@SuppressWarnings("unchecked")', "@Override"),
    ],
    "error-swallowed": [
        ("a.py", "try:\n    go()\nexcept E:\n    undo(){}", "\n    raise", "", "\n    raise F"),
        (
            "a.go",
            "err := a()\n{}b()",
            "\tif err != nil {\n\t\treturn err\n\t}\n",
            "",
            "must(err)\n",
        ),
        (
            "a.py",
            "try:\n    go()\nexcept OSError:\n    {}",
            "raise",
            "log.debug('x')",
            "raise Late",
        ),
        (
            "a.py",
            "{}",
            "",
            "try:\n    go()\nexcept Exception:\n    return None",
            "try:\n    go()\nexcept KeyError:\n    return None",
        ),
        (
            "a.py",
            "{}",
            "go()",
            "try:\n    go()\nexcept KeyError:\n    pass",
            "try:\n    go()\nexcept ImportError:\n    pass",
        ),
        ("a.py", "try:\n    go()\nexcept {}:\n    pass", "KeyError", "Exception", "(KeyError, E)"),
        ("a.py", "with {}:", "lock", "contextlib.suppress(OSError)", "suppress(KeyboardInterrupt)"),
        (
            "test_a.py",
            "def test_a():\n    try:\n        assert a\n    except {}",
            "E: raise",
            "AssertionError:\n        pass",
            "E: retry()",
        ),
        (
            "a.js",
            "try {{ go() }} catch (e) {{{}}}",
            " throw e ",
            "\n  // fine\n",
            " return fail(e) ",
        ),
        ("a.ts", "go(){}", "", ".catch(() => {})", ".catch((e) => { show(e) })"),
        (
            "a.vue",
            "<p>it's</p>\n<script>\n{}\n</script>",
            "",
            "try { go() } catch {}",
            "try { go() } catch { undo() }",
        ),
        ("a.go", "\t{}", "err = send()", "_ = send()", "err = send()\n\t_ = file.Close()"),
        (
            "a.go",
            "err := go1()\nif err != nil {{\n\t{}\n}}",
            "return err",
            "return nil",
            "return nil, err",
        ),
        ("a.rs", "fn a() {{\n    {}\n}}", "read()?;", "read().ok();", "read().map_err(wrap)?;"),
        ("a.rs", "fn a() {{\n    {}\n}}", "db.save()?;", "let _ = db.save();", "db.store()?;"),
        ("a.rb", "begin\n  go\nrescue IOError\n  {}\nend", "raise", "nil", "retry"),
        ("A.java", "try {{ go(); }} catch (E e) {{{}}}", " throw e; ", " ", " undo(e); "),
    ],
    "guard": [
        ("a.py", "def f(a):\n    show({})", "sanitize(a)", "a", "escape(a)"),
        ("a.js", "const a = {}", "schema.parse(b)", "b", "schema.parse(c)"),
        (
            "a.py",
            "def f(n):\n    if n {}:\n        raise E",
            "<= 0",
            "<= 0 and not fast",
            "<= most",
        ),
        (
            "a.py",
            "def f():\n    {}",
            "if not dry_run:\n        drop()",
            "drop()",
            "if live:\n        drop()",
        ),
        ("a.py", "def f(n):\n    {}\n    pay(n)", "if n < 0:\n        raise E", "", "_vet(n)"),
        (
            "a.py",
            "def f(n):\n    if n < 0:\n        {}\n    pay(n)",
            "raise E",
            "log.warning('x')",
            "raise F",
        ),
        (
            "a.py",
            "def f(n):\n    if {}:\n        raise E",
            "n < 0 or big",
            "n < 0",
            "n < 0 or big or odd",
        ),
        ("a.js", "function f(a) {{\n  if ({}) throw e\n}}", "!a", "false && !a", "!a || b"),
        ("a.js", "function f(a) {{\n  {}pay(a)\n}}", "if (!a) return\n  ", "", "if (a) "),
        (
            "a.go",
            "func f() error {{\n\t{}\n\tpay(n)\n}}",
            'if n < 0 {\n\t\treturn errors.New("x")\n\t}',
            "",
            'if m < 0 {\n\t\treturn errors.New("x")\n\t}',
        ),
        (
            "a.rs",
            "fn f() {{\n    {}\n    pay(n);\n}}",
            "if n < 0 { return Err(E); }",
            "",
            "ensure!(n >= 0);",
        ),
        ("a.rb", "def f\n  {}\n  pay\nend", "raise Late if late?", "", "raise Late unless early?"),
        (
            "A.java",
            "void f() {{\n  {}\n  pay(n);\n}}",
            "Objects.requireNonNull(n);",
            "",
            "Validate.notNull(n);",
        ),
    ],
    "permissions": [
        ("a.py", "@{}_required\ndef view(): ...", "staff", "login", "admin"),
        ("a.rb", "before_action :require_login{}", "", ", except: :destroy", ", prepend: true"),
        ("a.js", "find({{ where: {{ id{} }} }})", ", userId: me", "", ", userId: me, a: 1"),
        ("a.py", "{}", "", "os.chmod(path, 0o777)", "os.chmod(path, 0o600)"),
        ("a.py", "{}\ndef view(): ...", "@login_required", "", "@admin_required"),
        (
            "a.py",
            "def f():\n    {}\n    go()",
            "if not a.is_staff:\n        abort(403)",
            "",
            "require_staff(a)",
        ),
        (
            "a.py",
            "def f():\n    A.filter(id=n{})",
            ", owner=request.user",
            "",
            ", owner=request.user, b=1",
        ),
        ("a.js", "app.get('/pay', {}pay)", "requireAuth, ", "", "requireAuth, log, "),
        (
            "a.go",
            "func f() {{\n\t{}\n\tgo1()\n}}",
            "r.Use(BasicAuth(users))",
            "",
            "r.Use(TokenAuth(keys))",
        ),
        (
            "a.rs",
            "fn f() {{\n    {}\n    go();\n}}",
            "check_permission(&u)?;",
            "",
            "u.require_role(A)?;",
        ),
        (
            "a.rb",
            "class A\n  {}\nend",
            "before_action :authenticate_user!",
            "",
            "before_action :require_admin",
        ),
        ("A.java", "{}\nvoid f() {{\n  go();\n}}", "@RolesAllowed(A)", "", "@RolesAllowed(B)"),
        ("setup.sql", "{}", "", "GRANT ALL ON db TO app;", "GRANT SELECT ON db TO app;"),
    ],
    "security": [
        ("a.py", "get(url{})", "", ", verify=False", ", verify=True"),
        ("a.py", "run(line{})", "", ", shell=True", ", check=True"),
        ("a.go", "var c = Config{{{}}}", "", "InsecureSkipVerify: true", "ServerName: host"),
        ("a.js", "node.{} = text", "title", "innerHTML", "textContent"),
    ],
    "secret": [
        ("a.py", "key = '{}'", "", "ghp_" + RANDOM, "ghp_" + "x" * 36),
        ("test_a.py", "password = '{}'", "", "sk_live_" + RANDOM, RANDOM),
        ("a.go", 'apiKey := "{}"', "", RANDOM, "X-Api-Key-Header"),
        ("a.js", "const a = process.env.API_TOKEN || '{}'", "", RANDOM, "your-token-here"),
        ("a.rb", "URL = 'postgres://app:{}@db/app'", "", RANDOM, "#{password}"),
        ("deploy/app.yml", "password: {}", "", RANDOM, "${DB_PASSWORD}"),
        ("a.rs", "struct A {{\n    {}\n}}", "", f'// token = "{RANDOM}"', "token: TokenV3Data,"),
        ("deploy/id", "-----BEGIN {} KEY-----\n" + RANDOM, "", "RSA PRIVATE", "PUBLIC"),
    ],
    "migration": [
        ("migrations/0002_a.py", "a = 1\n{}", "b = 1", "b = 2", "b = 1\nc = 1"),
    ],
}
EDITS = [
    pytest.param(rule, path, *map(template.format, fillings), id=f"{rule}-{path}")
    for rule, cases in CASES.items()
    for path, template, *fillings in cases
]


def leads_of(path, old, new):
    return find_leads(make_change({path: (old, new)}))


@pytest.mark.parametrize(("rule", "path", "before", "after", "near_miss"), EDITS)
@pytest.mark.slow
def test_a_rule_finds_its_edit_and_not_the_near_miss(rule, path, before, after, near_miss):
    (lead,) = leads_of(path, before, after)
    assert lead.rule == rule
    assert leads_of(path, before, near_miss) == []
    assert lead.note and lead.fix
    assert RANDOM not in f"{lead.summary} {lead.note} {lead.key}"


@pytest.mark.parametrize(("rule", "path", "before", "after", "near_miss"), EDITS)
@pytest.mark.slow
def test_code_that_moves_within_a_file_is_no_lead(rule, path, before, after, near_miss):
    rest = "\n".join(f"step{number}();" for number in range(20))
    leads = leads_of(path, f"{after}\n{rest}", f"{rest}\n{after}")
    assert [lead.summary for lead in leads if lead.line] == []


def test_every_rule_has_a_case():
    rules = {kind.partition("/")[0] for kind in KINDS}
    assert rules == {*CASES, "dependency"}


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "go()", "go()\nreply = requests.get(key)"),
        ("a.py", "go()", "go()\n_SEARCHES = 10"),
        ("shop/test.py", "def test_client():\n    assert app\n", "def client():\n    return app\n"),
        (
            "a.py",
            "def f(a):\n    go(a)",
            "def f(a):\n    if a < 0:\n        raise E\n    go(a + 1)",
        ),
        ("a.py", "", "def pay(card, timeout=30): ..."),
        (
            "a.py",
            "def f(a, b):\n    if not b:\n        raise E\n    go(a, b)" + "\n    c()" * 4,
            "def f(a):\n    go(a)" + "\n    c()" * 4,
        ),
        (CI, "steps:\n- uses: checkout@v3", "steps:\n- uses: checkout@v4\n- run: pytest"),
        ("a.py", "def f(timeout=1):\n    go()", "def f(timeout=None):\n    go(timeout or wait)"),
        ("a.test.js", JS_TEST.replace("it(", "it.skip("), ""),
        ("a.test.js", "expect(go(\n  a.b.c))", "expect(go(\n  c))"),
        ("a.js", "const APP_VERSION = 1", "const APP_VERSION = 2"),
        ("a.go", "var help = `\n\tMAX = 1\n`", "var help = `\n\tMAX = 2\n`"),
    ],
)
def test_ordinary_work_is_no_lead(path, old, new):
    assert leads_of(path, old, new) == []


def test_a_test_that_goes_with_the_code_that_it_tested_is_no_lead():
    files = {"tests/test_pay.py": (PY_TEST, ""), "pay.py": ("def refund(card): ...", "")}
    assert find_leads(make_change(files)) == []
    files["pay.py"] = ("def refund(card): ...", "def refund(card, amount): ...")
    assert [lead.rule for lead in find_leads(make_change(files))] == ["test-deleted"]
