(comment) @comment
(template_string) @string

(program (lexical_declaration "const" @constant
  (variable_declarator name: (identifier) @name value: (_) @value) @binding))
(export_statement (lexical_declaration "const" @constant
  (variable_declarator name: (identifier) @name value: (_) @value) @binding))
(variable_declarator name: (identifier) @name value: (_) @value) @binding
(assignment_expression left: (_) @name right: (_) @value) @binding
(class_body (_ (property_identifier) @name value: (_) @value) @binding)
(pair key: (_) @name @key value: (_) @value) @binding

(if_statement condition: (_ (_) @condition . ")") consequence: (_) @body) @branch
(while_statement condition: (_ (_) @condition . ")")) @branch
(return_statement (binary_expression) @condition
  (#match? @condition " (&&|[|][|]|[<>]=?|[!=]==?) ")) @branch

(call_expression function: (_) @name arguments: (_) @arguments) @call

(export_specifier name: (_) @name !alias) @export
(export_specifier alias: (_) @name) @export
(assignment_expression
  left: (member_expression property: (_) @_exports (#eq? @_exports "exports"))
  right: [
    (identifier) @name @export
    (object [(shorthand_property_identifier) @name @export (pair key: (_) @name @export)])])

(catch_clause body: (_) @body) @handler
(call_expression
  function: (member_expression property: (_) @_catch (#eq? @_catch "catch"))
  arguments: (arguments [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)] @handler))
