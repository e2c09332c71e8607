/* Cuts any C or C++ text into preprocessing tokens. Nothing is an error here, since most of it may be host code. */
%option reentrant noyywrap nounput noinput nounistd never-interactive 8bit warn nodefault align
%option prefix="brook_"
%option extra-type="brcc::syntax::TokenSink*"

%top{
#include "compiler/syntax/token_sink.h"
}

%{
using enum brcc::syntax::TokenKind;
#define TOKEN(kind) if (!yyextra->add(kind, yyleng)) return 0
%}

NEWLINE   \r\n|\n|\r
SPLICE    \\[ \t]*{NEWLINE}
/* Also DOS's end-of-file mark, a byte-order mark, and the no-break space that comes with pasted text. */
BLANK     [ \t\f\v\x1A]|\xEF\xBB\xBF|\xC2?\xA0
LETTER    [A-Za-z_$]
PREFIX    L|u8|u|U

%x RAW_STRING BLOCK_COMMENT

%%

{NEWLINE}                          yyextra->newline(yyleng);
{BLANK}+|{SPLICE}                  yyextra->space(yyleng);
"//"[^\r\n]*                       yyextra->lineComment(yyleng);

"/*"                               yyextra->open(yyleng); BEGIN(BLOCK_COMMENT);
<BLOCK_COMMENT>"*"{SPLICE}*"/"     yyextra->space(yyleng); BEGIN(INITIAL);
<BLOCK_COMMENT>[^*]+|"*"           yyextra->space(yyleng);
<BLOCK_COMMENT><<EOF>>             yyextra->close(OpenComment); return 0;

{PREFIX}?R\"[^ ()\\\t\r\n\"]{0,16}"("  yyextra->open(yyleng); BEGIN(RAW_STRING);
<RAW_STRING>")"[^ ()\\\t\r\n\"]{0,16}\"  if (yyextra->endsRawString(yyleng)) BEGIN(INITIAL);
<RAW_STRING>[^)]+|")"              yyextra->skip(yyleng);
<RAW_STRING><<EOF>>                yyextra->close(Other); return 0;

{LETTER}({SPLICE}*({LETTER}|[0-9]))*  TOKEN(Identifier);
"."?[0-9]({SPLICE}*([eEpP][+-]|"'"?[A-Za-z0-9_]|"."))*  TOKEN(Number);
{PREFIX}?"'"({SPLICE}|\\[^\r\n]|[^'\\\r\n])*"'"    TOKEN(Character);
{PREFIX}?\"({SPLICE}|\\[^\r\n]|[^\"\\\r\n])*\"     TOKEN(String);
["']({SPLICE}|\\[^\r\n]|[^"'\\\r\n/])*             TOKEN(Other);

"..."|"<<="|">>="|"->"|"++"|"--"|"<<"|">>"|"&&"|"||"|"##"|"::"|[-+*/%&|^<>=!]"="  TOKEN(Punctuator);
[][(){}.,;:?~#+*/%&|^<>=!-]        TOKEN(Punctuator);
[\x80-\xFF][\x80-\xBF]{0,3}|.      TOKEN(Other);

%%

void brcc::syntax::scan(std::string_view text, TokenSink& sink) {
  yyscan_t scanner = nullptr;
  yylex_init_extra(&sink, &scanner);
  yy_scan_bytes(text.data(), static_cast<int>(text.size()), scanner);
  yylex(scanner);
  yylex_destroy(scanner);
}
