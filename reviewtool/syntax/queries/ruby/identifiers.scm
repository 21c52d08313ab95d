; A symbol is how Ruby names a method: `before_action :sign_in`.
[
  (identifier)
  (constant)
  (instance_variable)
  (class_variable)
  (global_variable)
  (simple_symbol)
  (hash_key_symbol)
] @name
