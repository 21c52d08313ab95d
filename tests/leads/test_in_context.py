"""Edits whose meaning depends on what changes beside them."""

import pytest

from reviewtool.leads import find_leads
from tests.support.changes import make_change

JS_CATCH = "function f() {{\n  try {{\n    go()\n  }} catch (err) {{\n    {}\n  }}\n}}"
JAVA_TEST = "class ATest {{\n@Test\nvoid a() {{\n  {}\n}}\n}}"
JAVA_METHOD = "class A {{\nvoid a() {{\n{}  go();\n  go2();\n  go3();\n  go4();\n}}\n}}"
GO_STEP = "package a\nfunc f() error {{\n\ta()\n\tn, err := load()\n\t{}\n\tb(n)\n\treturn nil\n}}"
PY_HANDLER = (
    "def f(a):\n    try:\n        n = load(a)\n    except OSError as e:\n        {}\n    go(n)"
)
TOO_BIG = "if n > Max {\n\t\treturn ErrBig\n\t}"
JS_TEST = "it('a', () => {{\n  {}\n}})"
TS_CLASS = "class Orders {{\n  @Get()\n  {}\n  list(): Order[] {{\n    return all\n  }}\n}}"
RAILS = "class Posts < Base\n  {}\n\n  def edit\n    show\n  end\nend"
RUST_TESTS = "#[cfg(test)]\nmod tests {{\n#[test]\nfn a() {{\n    assert!(up);\n    {}\n}}\n}}"
RUST_ARMS = "async fn f() {{\n    match kind {{\n        File => {},\n        _ => (),\n    }}\n}}"
RUST_BODY = "fn f() {{\n    a();\n    {}\n        delete(path);\n    }}\n}}"
GO_SWITCH = "func f() error {{\n\tswitch {{\n\tcase err != nil:\n\t\t{}\n\t}}\n\treturn nil\n}}"
GO_TABLE = 'func TestA(t *T) {{\n\trun(t, []row{{\n\t\t{{"a", "b"}},\n\t\t{}\n\t}})\n}}'
CHAIN = "get(path).then()\n  .body(a, equalTo(1))"
STRICT_MYPY = "".join(f"check{number} = True\n" for number in range(14))


def rules_of(path, template, before, after):
    change = make_change({path: (template.format(before), template.format(after))})
    return [lead.rule for lead in find_leads(change)]


@pytest.mark.parametrize(
    ("rule", "path", "template", "before", "after"),
    [
        ("test-skipped", "a.test.js", "{}", "", "it.skip('fails if busy', () => {\n  go()\n})"),
        ("test-skipped", "a_test.go", "{}package a\n", "", "//go:build integration\n\n"),
        (
            "assertion-removed",
            "a_test.go",
            "func TestA(t *T) {{\n\tsetUp(t)\n\t{}\n}}",
            "reply, err := get(1)\n\tassertEqual(t, 200, reply.Code)",
            "_, _ = get(1)",
        ),
        (
            "assertion-removed",
            "ATest.java",
            JAVA_TEST,
            'try {\n    go(null);\n    fail("no error");\n  } catch (Bad e) {}',
            "try {\n    go(null);\n  } catch (Bad e) {}",
        ),
        (
            "assertion-changed",
            "a.test.js",
            JS_TEST,
            "assert.throws(() => go(), /no port/)",
            "assert.throws(() => go())",
        ),
        (
            "assertion-changed",
            "a.test.js",
            JS_TEST,
            "assert.strictEqual(port, 0)",
            "assert.notStrictEqual(port, undefined)",
        ),
        (
            "assertion-changed",
            "ATest.java",
            JAVA_TEST,
            "assertThrows(() -> go(-4), Bad.class);",
            "assertThrows(() -> go(-4), RuntimeException.class);",
        ),
        (
            "assertion-changed",
            "tests/a.rs",
            "#[test]\nfn a() {{\n    run().assert().stdout({});\n}}",
            '"foobar"',
            'contains("foo")',
        ),
        (
            "assertion-changed",
            "a.test.js",
            JS_TEST,
            "assert.equal(a, 1, 'odd')",
            "assert.equal(a, 2, 'odd')",
        ),
        ("assertion-changed", "test_a.py", "def test_a():\n    assert a == {}, 'odd'", "1", "2"),
        ("error-swallowed", "a.py", PY_HANDLER, "raise Bad(a) from e", "n = Config()"),
        (
            "error-swallowed",
            "a.go",
            GO_STEP,
            "if err != nil {\n\t\tshow(err)\n\t\treturn\n\t}",
            "_ = err",
        ),
        ("guard", "a.go", GO_STEP, TOO_BIG, TOO_BIG.replace("return ErrBig", "n = Max")),
        ("guard", "a.go", GO_STEP, TOO_BIG, TOO_BIG.replace("Max", "Max*10")),
        ("guard", "a.rs", "fn f(a: A) {{\n    b();\n{}    c(a);\n}}", "    check_size(&a)?;\n", ""),
        ("guard", "A.java", JAVA_METHOD, "  checkOpen();\n", ""),
        ("guard", "a.go", GO_STEP, "if n == 0 {\n\t\twriteErr(w)\n\t\treturn\n\t}", ""),
        ("limit", "a.go", GO_STEP, "n = io.LimitReader(n, most)", ""),
        ("limit", "a.js", "const options = {{\n  clockTolerance: {},\n}}", "0", "300"),
        ("secret", "a.go", GO_STEP, "", 'jwtSecret := []byte("Zx81-kq0P-77aa")'),
        ("ci", "Makefile", "test:\n\t./gradlew build{}", "", " -x checkstyleMain"),
        ("error-swallowed", "a.js", JS_CATCH, "return refuse(socket)", "// carry on"),
        (
            "error-swallowed",
            "a.js",
            "async function f() {{\n  const n = await store.add(key){}\n}}",
            "",
            ".catch(() => ({ hits: 1 }))",
        ),
        (
            "error-swallowed",
            "a.rb",
            "def f\n  verify!(token)\n{}end",
            "",
            "rescue DecodeError => e\n  warn(e.message)\n",
        ),
        (
            "error-swallowed",
            "a.rs",
            "fn f() {{\n    let url = join(base, query(){});\n}}",
            "?",
            ".unwrap_or_default()",
        ),
        (
            "guard",
            "A.java",
            JAVA_METHOD,
            "  Thread now = current();\n  if (now == writer) {\n    throw new Bad();\n  }\n",
            "",
        ),
        (
            "permissions",
            "a.rb",
            "def f\n  set_key\n{}  read_claims\nend",
            "  verify_signature\n",
            "",
        ),
        ("limit", "a.py", "go({{'RESET_WITHIN': '{} days'}})", "5", "30"),
        ("limit", "a.rb", "def f\n  refuse! if key.bits < {}\nend", "2048", "1024"),
        (
            "assertion-changed",
            "a.test.js",
            JS_TEST,
            "assert.throw(go, 'bad key')",
            "assert.throw(go)",
        ),
        ("assertion-changed", "a.test.ts", JS_TEST, "expect(a).to.equal(2)", "expect(a).to.exist"),
        (
            "assertion-changed",
            "ATest.java",
            JAVA_TEST,
            f"{CHAIN}\n  .body(b, equalTo(2));",
            f"{CHAIN};",
        ),
        ("assertion-removed", "src/a.rs", RUST_TESTS, "assert_eq!(FOUND, code);", "dbg!(code);"),
        (
            "test-skipped",
            "ATest.java",
            "{}",
            "",
            JAVA_TEST.format('assumeTrue(getenv("CI") == null);'),
        ),
        ("error-swallowed", "a.py", PY_HANDLER, "return refusal(e.message)", "n = []"),
        ("error-swallowed", "a.rs", RUST_ARMS, "remove(path).await?", "remove(path).await.ok()"),
        ("error-swallowed", "a.go", GO_SWITCH, "return err", 'log.Printf("failed: %v", err)'),
        ("guard", "a.rb", "def f\n{}  read\n  write\nend", "  enforce_store_presence!\n", ""),
        ("guard", "a.rb", RAILS, "before_action :ensure_existing_post, only: :edit", ""),
        ("guard", "a.py", "{}def pay():\n    go()", "@transaction.atomic\n", ""),
        ("guard", "a.ts", TS_CLASS, "@Throttle(3, 60)", ""),
        ("guard", "a.ts", "class Order {{\n  {}\n  email: string\n}}", "@IsEmail()", ""),
        (
            "guard",
            "A.java",
            JAVA_METHOD,
            "  if (n < 2) {\n return;\n } else {\n use(n);\n }\n",
            "use(n);\n",
        ),
        ("permissions", "a.rs", "#[get]\n{}fn list() {{}}", '#[grants::protect("Auth")]\n', ""),
        ("permissions", "a.ts", TS_CLASS, "@UseGuards(SessionGuard)", ""),
        ("permissions", "a.ts", "app.post<Body>('/pay', {}pay)", "bearerAuth({ token }), ", ""),
        ("permissions", "a.rs", RUST_BODY, "if !allow {\n forbid(res);\n } else if a {", "if a {"),
        ("secret", "a.rs", "{}", "", 'const ADMIN: (&str, &str) = ("admin", "Vt8#pLq2!xZr7Km4");'),
        (
            "secret",
            "A.java",
            'class A {{\n@Value("${{jwt.secret{}}}") String a;\n}}',
            "",
            ":Zq8Lm2Xv9Tk4",
        ),
        ("ci", ".github/workflows/a.yml", "steps:\n- run: rubocop{}", "", " --fail-level fatal"),
        (
            "assertion-changed",
            "a.test.ts",
            JS_TEST,
            "expect(ms).toBeLessThan(100)",
            "expect(ms).toBeLessThan(5000)",
        ),
        (
            "assertion-changed",
            "a.test.ts",
            JS_TEST,
            "get().expect(200, 'tobi')",
            "get().expect(200)",
        ),
        ("test-deleted", "a.rs", "#[rstest]\n#[case(1)]\n{}fn a(n: u8) {{}}", "#[case(0)]\n", ""),
        (
            "assertion-changed",
            "a.test.ts",
            JS_TEST,
            "expect(a).toEqual({ b: 1, c: 2 })",
            "expect(a).toMatchObject({ b: 1 })",
        ),
        ("test-deleted", "a_test.go", GO_TABLE, '{"empty", ""},', ""),
        (
            "permissions",
            "a.rb",
            RAILS,
            "before_action :admin, only: [:edit, :drop]",
            "before_action :admin, only: [:edit]",
        ),
        (
            "permissions",
            "a.rb",
            "def show\n  @post = {}.find(id)\nend",
            "current_user.posts",
            "Post",
        ),
        (
            "permissions",
            "a.ts",
            "const drop = {}.mutation(go)",
            "protectedProcedure",
            "publicProcedure",
        ),
        (
            "guard",
            "a.rb",
            RAILS,
            "validates :name, presence: true, uniqueness: true",
            "validates :name, presence: true",
        ),
        (
            "error-swallowed",
            "a.go",
            "func f() error {{\n\ta()\n\t{}\n}}",
            "return tx.Commit()",
            "tx.Commit()\n\treturn nil",
        ),
        ("limit", "a.ts", "function f(n) {{\n  go({})\n}}", "Math.min(n, MAX_PAGE)", "n"),
        ("secret", "a.py", "{}", "", 'ADMIN_PASSWORD = "correct-horse-battery-staple"'),
    ],
)
def test_a_corner_that_is_cut_is_a_lead(rule, path, template, before, after):
    assert rules_of(path, template, before, after) == [rule]


@pytest.mark.parametrize(
    ("path", "template", "before", "after"),
    [
        ("a.js", JS_CATCH, "show(`Failed: ${err}`)\n    throw err", "problem = `Failed: ${err}`"),
        ("a.py", PY_HANDLER, "raise Bad(a) from e", "n = give_up(e)"),
        ("ATest.java", JAVA_TEST, "assertEquals(a, b.trim(), delta);", "assertEquals(a, b);"),
        ("a.test.js", JS_TEST, "assert.ok(valid(a, strict))", "assert.ok(valid(a))"),
        ("Makefile", "test:\n\tpytest {}tests", "", "-x "),
        ("a.py", "def f(\n    wait: Union[int{}] = None,\n):\n    go()", ", str", ", str, None"),
        ("a.js", "if (age > (a.tolerance || 0){}) stop()", " * 1000", ""),
        ("setup.cfg", "[a]\nb = 1\n{}", "", f"[mypy]\n{STRICT_MYPY}ignore_missing_imports = true"),
        ("ATest.java", JAVA_TEST, "assertEquals(a.booleanValue(), true);", "assertTrue(a);"),
        (
            "a.test.js",
            JS_TEST,
            "expect(a.code).toBe('200')",
            "expect(a).toMatchObject({ code: '200' })",
        ),
        ("a.test.js", JS_TEST, "assert.equal(a, 1, 'not one')", "assert.equal(a, 1)"),
        ("test_a.py", "def test_a():\n    go.assert_called_with(a=1{})", "", ", client=ANY"),
        ("a_test.go", "{}package a\n", "", "//go:build linux\n\n"),
        ("a.ts", TS_CLASS, "@ApiResponse({ status: 200 })", ""),
        ("A.java", "class A {{\n{}\nvoid a() {{}}\n}}", "@Override", ""),
        ("a.ts", "class Order {{\n  id: number\n{}}}", "  @IsEmail()\n  email: string\n", ""),
        ("a.rb", RAILS, "skip_before_action :require_login", ""),
        ("a.rs", "fn f() {{\n    run({}&config);\n}}", "&auth_settings, ", ""),
        (
            "a.test.js",
            JS_TEST,
            "assert.throws(() => lib.parse(a))",
            "assert.throws(() => parse(a))",
        ),
        ("A.java", JAVA_METHOD, "  if (t instanceof B) {\n    return t.inner(0);\n  }\n", ""),
        ("A.java", JAVA_METHOD, "  pet.setOwnerId(id);\n", ""),
        ("a.rb", "require_relative 'a'\n{}", "require_relative 'verification'\n", ""),
        ("a.rb", "class A{}\nend", "", " # rubocop:disable Metrics/ClassLength"),
        (".rubocop.yml", "A: 1\n{}", "", "Naming/Predicate:\n  Enabled: false"),
        ("pytest.ini", "filterwarnings =\n  error\n{}", "", "  ignore:.*old.*:DeprecationWarning"),
        ("a.go", GO_STEP, "if isDev() {\n\t\treturn true\n\t}", ""),
        (
            "ATest.java",
            JAVA_TEST,
            "assertThat(a).hasSize(2);",
            "assertThat(a).hasSize(2).contains(b);",
        ),
        ("a.rb", RAILS, "option :client_authentication, default: :basic", ""),
        ("a.py", "check = EmailValidation({})", "", "verify=False"),
        ("a.tsx", "const a = <Grid spacing={{{}}} />", "24", "4"),
        ("version.rb", "module A\n  TINY = {}\nend", "1", "0"),
        (
            "spec/a_spec.rb",
            "let(:key) {{ '{0}' }}\nit 'echoes' do\n  expect(reply).to eq('{0}')\nend",
            "Token first",
            "Bearer second",
        ),
        (
            "a.js",
            "function send(cb) {{\n  if (closed) {{\n    {}\n  }}\n  a()\n  b()\n  c()\n}}",
            "if (cb) return cb(err)\n    log(1)\n    stop()",
            "log(1)\n    stop(cb)",
        ),
    ],
)
def test_work_that_only_looks_like_one_is_not(path, template, before, after):
    assert rules_of(path, template, before, after) == []
