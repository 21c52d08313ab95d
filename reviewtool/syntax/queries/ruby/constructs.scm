(comment) @comment
[(string) (heredoc_body)] @string

(if condition: (_) @condition consequence: (_) @body) @branch
(elsif condition: (_) @condition consequence: (_) @body) @branch
(if_modifier body: (_) @body condition: (_) @condition) @branch
(unless "unless" @negated condition: (_) @condition consequence: (_) @body) @branch
(unless_modifier body: (_) @body "unless" @negated condition: (_) @condition) @branch

(call receiver: (_)? @receiver method: (_) @name arguments: (_)? @arguments) @call

(rescue exceptions: (_)? @caught body: (_)? @body) @handler
(rescue_modifier handler: (_) @body) @handler
