; Extends the tags.scm in the grammar's package.
(module (expression_statement (assignment
  left: [(identifier) @name (pattern_list (identifier) @name)]) @definition.variable))
(class_definition body: (block (expression_statement
  (assignment left: (identifier) @name) @definition.variable)))
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]))
  @definition.type
