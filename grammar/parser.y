/* One file-scope item of kernel code. token_feed.cpp decides which words are types and qualifiers. */
%require "3.8"
%language "c++"
%locations
%define api.namespace {brcc::syntax}
%define api.parser.class {Grammar}
%define api.location.type {brcc::Range}
%define api.value.type union
%define api.token.prefix {T_}
%define api.token.raw
%define parse.error custom
%param {ParseState& state}
%expect 0

%code requires {
#include "compiler/syntax/ast.h"
#include "compiler/syntax/token.h"
namespace brcc::syntax { class ParseState; }
}

%code {
#include "compiler/syntax/parse_state.h"

#define YYLLOC_DEFAULT(result, rhs, count)                               \
  (result) = (count) != 0 ? join(YYRHSLOC(rhs, 1), YYRHSLOC(rhs, count)) \
                          : Range{YYRHSLOC(rhs, 0).end, YYRHSLOC(rhs, 0).end}
using E = brcc::syntax::ExprKind;
using S = brcc::syntax::StmtKind;
}

%token <const Token*>
  IDENTIFIER "a name" TYPE "a type" CONSTRUCTOR QUALIFIER LITERAL STRING STREAM ATTRIBUTE INVALID
  STRUCT ENUM IF ELSE WHILE "'while'" DO FOR SWITCH CASE DEFAULT BREAK CONTINUE RETURN GOTO SIZEOF INDEXOF
  LPAREN "'('" RPAREN "')'" LBRACKET "'['" RBRACKET "']'" LBRACE "'{'" RBRACE "'}'"
  SEMICOLON "';'" COMMA "','" COLON "':'" QUESTION DOT ARROW EQUALS COMPOUND_ASSIGN
  OR AND PIPE CARET AMPERSAND EQUALITY RELATION SHIFT SIGN STAR DIVIDE NEGATION STEP

%type <const Token*> pointer tag
%type <Expr*> expression operand unary postfix primary optional_expression initializer initializers arguments call
  sizeof_type string list
%type <Stmt*> statement block statements for_start
%type <Specifiers*> specifiers
%type <Declarator*> declarator abstract_declarator initialized enumerator
%type <Declaration*> declaration declarators parameter
%type <Body*> fields enumerators
%type <Function*> attributes header parameters signature

/* An else belongs to the nearest if. */
%precedence THEN
%precedence ELSE
%right EQUALS COMPOUND_ASSIGN
%right QUESTION COLON
%left OR
%left AND
%left PIPE
%left CARET
%left AMPERSAND
%left EQUALITY
%left RELATION
%left SHIFT
%left SIGN
%left STAR DIVIDE

%%

item
  : signature block      { $1->body = $2; state.result.function = $1; }
  | signature SEMICOLON  { state.result.function = $1; }
  | declaration          { state.result.declaration = $1; }
  ;

signature
  : header RPAREN
  | parameters RPAREN
  ;

header
  : specifiers declarator LPAREN             { $$ = state.make(Function{{}, $1, $2}); }
  | attributes specifiers declarator LPAREN  { $$ = $1; $$->specifiers = $2; $$->declarator = $3; }
  ;

attributes
  : ATTRIBUTE LBRACKET arguments RBRACKET             { $$ = state.make(Function{$3->operands}); }
  | attributes ATTRIBUTE LBRACKET arguments RBRACKET  { $$ = $1; append($$->attributes, $4->operands); }
  ;

parameters
  : header parameter            { $$ = $1; $$->parameters.push_back($2); }
  | parameters COMMA parameter  { $$ = $1; $$->parameters.push_back($3); }
  ;

parameter
  : specifiers declarator           { $$ = state.make(Declaration{$1, {$2}, @$}); }
  | specifiers abstract_declarator  { $$ = state.make(Declaration{$1, {$2}, @1}); $2->name.range = @1; }
  ;

declaration
  : specifiers SEMICOLON   { $$ = state.make(Declaration{$1, {}, @$}); }
  | declarators SEMICOLON  { $$ = $1; $$->range = @$; }
  ;

declarators
  : specifiers initialized         { $$ = state.make(Declaration{$1, {$2}}); }
  | declarators COMMA initialized  { $$ = $1; $$->declarators.push_back($3); }
  ;

initialized
  : declarator
  | declarator EQUALS initializer  { $$ = $1; $$->initializer = $3; }
  ;

declarator
  : IDENTIFIER                                        { $$ = state.make(Declarator{nameOf($1)}); }
  | pointer IDENTIFIER                                { $$ = state.make(Declarator{nameOf($2), nameOf($1)}); }
  | declarator STREAM                                 { $$ = $1; $$->stream = nameOf($2); }
  | declarator LBRACKET optional_expression RBRACKET  { $$ = $1; $$->sizes.push_back($3); }
  ;

abstract_declarator
  : %empty                                                     { $$ = state.make(Declarator{}); }
  | pointer                                                    { $$ = state.make(Declarator{{}, nameOf($1)}); }
  | abstract_declarator STREAM                                 { $$ = $1; $$->stream = nameOf($2); }
  | abstract_declarator LBRACKET optional_expression RBRACKET  { $$ = $1; $$->sizes.push_back($3); }
  ;

pointer : STAR | AMPERSAND | pointer STAR ;

specifiers
  : QUALIFIER                               { $$ = state.make(Specifiers{@$, {nameOf($1)}}); }
  | TYPE                                    { $$ = state.make(Specifiers{.range = @$, .type = nameOf($1)}); }
  | specifiers QUALIFIER                    { $$ = $1; $$->qualifiers.push_back(nameOf($2)); $$->range = @$; }
  | specifiers TYPE                         { $$ = state.addType($1, @$, nullptr, $2); }
  | STRUCT tag LBRACE fields RBRACE         { $$ = state.addType(nullptr, @$, $1, $2, $4); }
  | specifiers STRUCT tag LBRACE fields RBRACE  { $$ = state.addType($1, @$, $2, $3, $5); }
  | ENUM tag LBRACE enumerators optional_comma RBRACE  { $$ = state.addType(nullptr, @$, $1, $2, $4); }
  | specifiers ENUM tag LBRACE enumerators optional_comma RBRACE  { $$ = state.addType($1, @$, $2, $3, $5); }
  | STRUCT IDENTIFIER                       { $$ = state.addType(nullptr, @$, $1, $2); }
  | specifiers STRUCT IDENTIFIER            { $$ = state.addType($1, @$, $2, $3); }
  | ENUM IDENTIFIER                         { $$ = state.addType(nullptr, @$, $1, $2); }
  | specifiers ENUM IDENTIFIER              { $$ = state.addType($1, @$, $2, $3); }
  ;

tag : %empty { $$ = nullptr; } | IDENTIFIER ;
optional_comma : %empty | COMMA ;

fields
  : declaration         { $$ = state.make(Body{{$1}}); }
  | fields declaration  { $$ = $1; $$->fields.push_back($2); }
  ;

enumerators
  : enumerator                    { $$ = state.make(Body{{}, {$1}}); }
  | enumerators COMMA enumerator  { $$ = $1; $$->enumerators.push_back($3); }
  ;

enumerator
  : IDENTIFIER                 { $$ = state.make(Declarator{nameOf($1)}); }
  | IDENTIFIER EQUALS operand  { $$ = state.make(Declarator{.name = nameOf($1), .initializer = $3}); }
  ;

initializer
  : operand
  | list
  ;

list
  : LBRACE RBRACE                              { $$ = state.make(Expr{E::List, @$}); }
  | LBRACE initializers optional_comma RBRACE  { $$ = $2; $$->range = @$; }
  ;

initializers
  : initializer                     { $$ = state.make(Expr{E::List, @$, {}, {$1}}); }
  | initializers COMMA initializer  { $$ = $1; $$->operands.push_back($3); }
  ;

block
  : LBRACE statements RBRACE        { $$ = $2; $$->range = @$; }
  | LBRACE statements error RBRACE  { $$ = $2; $$->range = @$; }
  ;

statements
  : %empty                { $$ = state.make(Stmt{S::Block}); }
  | statements statement  { $$ = $1; $$->children.push_back($2); }
  ;

statement
  : block
  | for_start
  | IF LPAREN expression RPAREN statement %prec THEN      { $$ = state.make(Stmt{S::If, @$, $3, {$5}}); }
  | IF LPAREN expression RPAREN statement ELSE statement  { $$ = state.make(Stmt{S::If, @$, $3, {$5, $7}}); }
  | WHILE LPAREN expression RPAREN statement              { $$ = state.make(Stmt{S::While, @$, $3, {$5}}); }
  | DO statement WHILE LPAREN expression RPAREN SEMICOLON { $$ = state.make(Stmt{S::DoWhile, @$, $5, {$2}}); }
  | FOR LPAREN for_start optional_expression SEMICOLON optional_expression RPAREN statement
                                                          { $$ = state.make(Stmt{S::For, @$, $4, {$8, $3}, $6}); }
  | SWITCH LPAREN expression RPAREN block                 { $$ = state.make(Stmt{S::Switch, @$, $3, {$5}}); }
  | CASE operand COLON                                    { $$ = state.make(Stmt{S::Case, @$, $2}); }
  | DEFAULT COLON                                         { $$ = state.make(Stmt{S::Case, @$}); }
  | BREAK SEMICOLON                                       { $$ = state.make(Stmt{S::Break, @1}); }
  | CONTINUE SEMICOLON                                    { $$ = state.make(Stmt{S::Continue, @1}); }
  | RETURN optional_expression SEMICOLON                  { $$ = state.make(Stmt{S::Return, @$, $2}); }
  | GOTO IDENTIFIER SEMICOLON                             { $$ = state.make(Stmt{S::Goto, @$}); }
  | IDENTIFIER COLON                                      { $$ = state.make(Stmt{S::Block, @$}); }
  /* Recovery keeps the body of a statement whose header is broken, so that the errors there are found too. */
  | error SEMICOLON                                       { $$ = state.make(Stmt{S::Block, @$}); }
  | error block                                           { $$ = $2; }
  | IF LPAREN error RPAREN statement %prec THEN           { $$ = $5; }
  | IF LPAREN error RPAREN statement ELSE statement       { $$ = $5; }
  | WHILE LPAREN error RPAREN statement                   { $$ = state.make(Stmt{S::While, @$, nullptr, {$5}}); }
  | FOR LPAREN error RPAREN statement                     { $$ = state.make(Stmt{S::While, @$, nullptr, {$5}}); }
  ;

for_start
  : declaration           { $$ = state.make(Stmt{.kind = S::Declaration, .range = @$, .declaration = $1}); }
  | expression SEMICOLON  { $$ = state.make(Stmt{S::Expression, @$, $1}); }
  | SEMICOLON             { $$ = state.make(Stmt{S::Block, @$}); }
  ;

optional_expression : %empty { $$ = nullptr; } | expression ;

expression
  : operand
  | expression COMMA operand  { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  ;

operand
  : unary
  | operand EQUALS operand                     { $$ = state.expr(E::Assign, @$, $2, {$1, $3}); }
  | operand COMPOUND_ASSIGN operand            { $$ = state.expr(E::Assign, @$, $2, {$1, $3}); }
  | operand QUESTION expression COLON operand  { $$ = state.expr(E::Conditional, @$, $2, {$1, $3, $5}); }
  | operand OR operand                         { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand AND operand                        { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand PIPE operand                       { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand CARET operand                      { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand AMPERSAND operand                  { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand EQUALITY operand                   { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand RELATION operand                   { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand SHIFT operand                      { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand SIGN operand                       { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand STAR operand                       { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  | operand DIVIDE operand                     { $$ = state.expr(E::Binary, @$, $2, {$1, $3}); }
  ;

unary
  : postfix
  | SIGN unary                              { $$ = state.expr(E::Prefix, @$, $1, {$2}); }
  | NEGATION unary                          { $$ = state.expr(E::Prefix, @$, $1, {$2}); }
  | STEP unary                              { $$ = state.expr(E::Prefix, @$, $1, {$2}); }
  | LPAREN specifiers RPAREN unary          { $$ = state.expr(E::Cast, @$, $1, {$4}); $$->type = $2; }
  | LPAREN specifiers RPAREN list           { $$ = state.expr(E::Cast, @$, $1, {$4}); $$->type = $2; }
  | LPAREN specifiers pointer RPAREN unary  { $$ = state.expr(E::PointerCast, @$, $3); }
  | STAR unary                              { $$ = $2->kind == E::PointerCast ? $2 : state.forbidden(@$, "pointers"); }
  | AMPERSAND unary                         { $$ = state.forbidden(@$, "pointers"); }
  | SIZEOF postfix                          { $$ = state.expr(E::Sizeof, @$, $1, {$2}); }
  | sizeof_type RPAREN                      { $$ = $1; $$->range = @$; }
  ;

sizeof_type
  : SIZEOF LPAREN specifiers                { $$ = state.expr(E::Sizeof, @$, $1); $$->type = $3; }
  | sizeof_type LBRACKET operand RBRACKET   { $$ = $1; $$->operands.push_back($3); }
  ;

string
  : STRING         { $$ = state.expr(E::String, @$, $1); }
  | string STRING  { $$ = $1; $$->range = @$; $$->operands.push_back(state.expr(E::String, @2, $2)); }
  ;

postfix
  : primary
  | postfix LBRACKET expression RBRACKET  { $$ = state.expr(E::Index, @$, $2, {$1, $3}); }
  | postfix DOT IDENTIFIER                { $$ = state.expr(E::Member, @$, $3, {$1}); }
  | postfix STEP                          { $$ = state.expr(E::Postfix, @$, $2, {$1}); }
  | postfix ARROW IDENTIFIER              { $$ = state.forbidden(@$, "pointers"); }
  ;

primary
  : IDENTIFIER                        { $$ = state.expr(E::Name, @$, $1); }
  | LITERAL                           { $$ = state.expr(E::Literal, @$, $1); }
  | string
  | LPAREN expression RPAREN          { $$ = $2; $$->range = @$; }
  | IDENTIFIER call                   { $$ = $2; $$->range = @$; $$->word = nameOf($1); }
  | CONSTRUCTOR call                  { $$ = $2; $$->range = @$; $$->word = nameOf($1); $$->kind = E::Construct; }
  | INDEXOF LPAREN expression RPAREN  { $$ = state.expr(E::Indexof, @$, $1, {$3}); }
  | INDEXOF IDENTIFIER                { $$ = state.expr(E::Indexof, @$, $1, {state.expr(E::Name, @2, $2)}); }
  ;

call
  : LPAREN RPAREN            { $$ = state.make(Expr{E::Call}); }
  | LPAREN arguments RPAREN  { $$ = $2; }
  ;

arguments
  : operand                  { $$ = state.make(Expr{E::Call, @$, {}, {$1}}); }
  | arguments COMMA operand  { $$ = $1; $$->operands.push_back($3); }
  ;
