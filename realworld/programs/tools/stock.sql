create table stock (kind varchar(10), amount int);
insert into stock values ('nut', 4), ('bolt', 1), ('nut', 2);
select kind, sum(amount) from stock group by kind order by kind;
commit;
