; Extends the tags.scm in the grammar's package, which mistakes a function in a `mod` for a method.
(function_item name: (_) @name) @definition.function
(function_signature_item name: (_) @name) @definition.function
(enum_item name: (_) @name) @definition.type
(struct_item name: (_) @name) @definition.type
(type_item name: (_) @name) @definition.type
(const_item name: (_) @name) @definition.constant
(static_item name: (_) @name) @definition.variable
(impl_item type: [
  (type_identifier) @name
  (generic_type type: (_) @name)
  (scoped_type_identifier name: (_) @name)
  (reference_type type: (_) @name)]) @scope
(field_declaration name: (_) @name) @definition.variable
