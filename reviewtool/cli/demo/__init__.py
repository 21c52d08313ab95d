"""The sample that `reviewtool demo` opens. Its sources end in .txt so that linters skip them."""
