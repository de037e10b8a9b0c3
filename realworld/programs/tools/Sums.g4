grammar Sums;
sum : sum ('*' | '/') sum | sum ('+' | '-') sum | NUMBER | '(' sum ')' ;
NUMBER : [0-9]+ ;
SPACE : [ \t\r\n]+ -> skip ;
