%%
%class Words
%standalone
%unicode
%%
[:letter:]+ { System.out.println(yytext()); }
[^] { }
