-- `fence` is the newest fencing token that the row has seen.
create table if not exists stock (
  id varchar(64) primary key,
  quantity bigint not null,
  fence bigint not null default 0
);

create table if not exists accounts (
  id varchar(64) primary key,
  balance bigint not null,
  fence bigint not null default 0
);

create table if not exists orders (
  id varchar(64) primary key,
  item varchar(64) not null,
  quantity bigint not null,
  status varchar(16) not null,
  placed_at timestamp with time zone not null default current_timestamp,
  fence bigint not null default 0
);

insert into stock (id, quantity) values ('widget', 700) on conflict do nothing;
insert into accounts (id, balance) values ('alice', 1000), ('bob', 1000) on conflict do nothing;
