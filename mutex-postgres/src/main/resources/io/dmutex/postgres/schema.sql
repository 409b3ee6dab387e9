-- The schema for distributed locks, version 1. It needs PostgreSQL 14 or later.
--
-- A client creates it on first use. If the application's role may not, run this file in one
-- transaction (psql -1 -f schema.sql), which may be repeated, and then let that role use it:
--
--   grant usage on schema dmutex to app;
--   grant select, insert, update, delete on all tables in schema dmutex to app;
--   grant usage, update on sequence dmutex.numbers to app;

do $$
begin
  if to_regnamespace('dmutex') is null then
    create schema dmutex;
  elsif to_regprocedure('dmutex.schema_version()') is not null then
    if dmutex.schema_version() > 1 then
      raise 'The schema dmutex is of a later version than this file';
    end if;
    return;
  elsif exists (select from pg_class where relnamespace = to_regnamespace('dmutex')) then
    raise 'The schema dmutex has other tables, and the locks need one of their own';
  end if;

  -- One row for each request for a lock, while it waits or holds.
  create table dmutex.attempts (
    id uuid not null,
    name bytea not null,          -- in UTF-8, since text cannot hold U+0000
    ticket bigint not null,       -- drawn when it queues or is restored; its token once granted
    token bigint not null,        -- 0 while it waits
    max_holders integer not null, -- 1 if exclusive, the permits, or 2147483647 if shared
    state text not null,          -- live, broken or released
    since timestamptz not null,
    expires timestamptz not null,
    min_hold_until timestamptz,   -- a hold counts until the later of these two
    client text not null,
    holder bytea not null,        -- process id, host;thread=NAME and label, with a space between them
    primary key (id, name)
  ) with (
    fillfactor = 70, -- leaves room for renewals, which then touch no index
    autovacuum_vacuum_scale_factor = 0,
    autovacuum_vacuum_threshold = 1000
  );
  create index holders on dmutex.attempts (name, ticket) where token > 0;
  create index waiters on dmutex.attempts (name, ticket) where token = 0;

  -- Empty unless attempts is bloated. It then keeps a horizon (see the type request) for each name
  -- in heavy use, so that a client that knows none need not read hours of dead rows either.
  create table dmutex.horizons (
    name bytea primary key, horizon bigint not null, noted timestamptz not null);

  -- Tickets and tokens. It goes back in a crash or a failover, and is then moved up to the clock.
  create sequence dmutex.numbers;

  -- The highest token floor of any client.
  create table dmutex.token_floor (one boolean primary key default true, height bigint not null);
  insert into dmutex.token_floor (height) values (0);

  -- The leases in use. The longest is how long a forgotten hold may last.
  create table dmutex.leases (lease interval primary key, in_use_until timestamptz not null);

  -- Shows that the server has forgotten nothing, since a crash or a promotion empties an unlogged
  -- table. So a commit need not wait for the disk. See begin_restart_wait.
  create unlogged table dmutex.marker (
    one boolean primary key default true,
    born bigint not null,         -- the first number that was drawn under it
    server text not null,
    reason text not null,         -- new, restarted or recovered
    since timestamptz not null,   -- until when a forgotten hold may have been renewed
    ends timestamptz not null,    -- when all of those have run out
    relief timestamptz,           -- an earlier end, for a server that is probably new
    reopened boolean not null     -- whether the wait had ended, and began again
  );

  -- One operation of one attempt.
  create type dmutex.request as (
    operation text, name bytea, id uuid, token bigint, max_holders integer, min_hold interval,
    holder bytea,
    -- No holder or waiter of the name has a lower ticket. A client remembers that from its last
    -- reply, so that scans skip the dead rows which an old snapshot keeps from being removed.
    horizon bigint
  );

  -- What the requests of one call have in common. It has a restart wait if paused is true.
  create type dmutex.batch as (
    client text, lease interval, now timestamptz, born bigint, paused boolean, reopened boolean
  );
end $$;

create or replace function dmutex.schema_version() returns integer
language sql immutable as $$ select 1 $$;

------------------------------------------------------------------------------------------------
-- Locks
--
-- A name's rows change only in a transaction that has its turn, an advisory lock. An application's
-- transaction fences a hold by locking its row FOR KEY SHARE. Nothing here waits for that lock:
-- updates do not conflict with it, and deletes skip the row, which goes on counting as a holder.
------------------------------------------------------------------------------------------------

-- The second key of a name's turn. The first is 1684894840, "dmtx" in ASCII.
create or replace function dmutex.turn(name bytea) returns integer
language sql immutable as $$ select hashtext(encode(name, 'hex')) $$;

create or replace function dmutex.is_bloated() returns boolean
language sql as $$ select pg_relation_size('dmutex.attempts') > 8 * 1024 * 1024 $$;

-- Tells a waiter's client of its grant, or, with the token 0, to ask again.
create or replace function dmutex.hint(a dmutex.attempts, token bigint) returns void
language plpgsql as $$
begin
  perform pg_notify(
    'hints_' || a.client, concat_ws(' ', encode(a.name, 'hex'), a.id, token, a.ticket));
end $$;

-- Deletes a row unless it is fenced, and tells whether it did.
create or replace function dmutex.remove(row_id uuid, row_name bytea) returns boolean
language plpgsql as $$
begin
  delete from dmutex.attempts a
  where a.id = row_id and a.name = row_name and exists (
    select from dmutex.attempts f where f.id = row_id and f.name = row_name for update skip locked);
  return found;
end $$;

-- Returns the token for a hand-over. Where it can, that is the waiter's ticket: those of the places
-- behind it are then larger, and a client can pass the lock on to them without asking for a token.
-- That takes the token of an exclusive hold that has just ended, as a bound for all earlier ones.
create or replace function dmutex.next_token(
  waiter dmutex.attempts, last_token bigint, b dmutex.batch)
returns bigint language plpgsql as $$
declare
  drawn bigint := nextval('dmutex.numbers');
begin
  if waiter.max_holders = 1 and last_token >= b.born
    and last_token >= (select f.height from dmutex.token_floor f) then
    -- Not the new number, which would again be above every ticket in the queue.
    return greatest(waiter.ticket, last_token + 1);
  end if;
  return drawn;
end $$;

-- Hands a lock to as many of its first living waiters as it has room for. Each keeps the deadline
-- of its place, so that it knows a safe bound without asking, and dead waiters all expire together.
--
-- It then describes what the next in line faces: the first waiter, or else a newcomer whose
-- max_holders is given.
create or replace function dmutex.hand_over(
  r dmutex.request, b dmutex.batch, newcomer integer, last_token bigint,
  out head dmutex.attempts, out has_room boolean, out frees_at timestamptz, out horizon bigint,
  out callers_token bigint)
language plpgsql as $$
declare
  wanted integer;
  holders integer;
  least_max integer;
  purged boolean := false;
  from_ticket bigint;
  drawn bigint;
begin
  if r.horizon = 0 then
    r.horizon := coalesce((select h.horizon from dmutex.horizons h where h.name = r.name), 0);
  end if;
  from_ticket := r.horizon;
  loop
    select * into head from dmutex.attempts a
    where a.name = r.name and a.token = 0 and a.ticket >= from_ticket and a.expires > b.now
    order by a.ticket limit 1;
    wanted := coalesce(head.max_holders, newcomer);
    exit when wanted is null;

    -- The count may stop at what would leave no room, since nothing is granted after that.
    while holders is null loop
      select count(*), min(h.max_holders), min(greatest(h.expires, h.min_hold_until)), min(h.ticket)
      into holders, least_max, frees_at, horizon
      from (
        select a.max_holders, a.expires, a.min_hold_until, a.ticket from dmutex.attempts a
        where a.name = r.name and a.token > 0 and a.ticket >= r.horizon
        order by a.ticket limit wanted) h;
      if frees_at <= b.now and not purged then
        perform dmutex.remove(h.id, h.name) from (
          select a.id, a.name from dmutex.attempts a
          where a.name = r.name and a.token > 0 and a.ticket >= r.horizon
            and greatest(a.expires, a.min_hold_until) <= b.now
          order by a.ticket) h;
        purged := true;
        holders := null;
      end if;
    end loop;
    has_room := holders < least(wanted, least_max);
    exit when not has_room or b.paused or head.id is null;

    drawn := dmutex.next_token(head, last_token, b);
    update dmutex.attempts a set ticket = drawn, token = drawn, since = b.now
    where a.id = head.id and a.name = r.name;
    if head.id = r.id then
      callers_token := drawn;
    else
      perform dmutex.hint(head, drawn);
    end if;
    holders := holders + 1;
    least_max := least(least_max, wanted);
    frees_at := least(frees_at, head.expires);
    horizon := least(horizon, drawn);
    from_ticket := head.ticket + 1;
  end loop;
  horizon := least(horizon, head.ticket);
end $$;

-- Follows a release, a withdrawal or a break. No notification announces an expiry or the end of a
-- fence, so a first waiter that may have to ask before its next heartbeat is told to ask now.
create or replace function dmutex.move_on(r dmutex.request, b dmutex.batch, last_token bigint)
returns void language plpgsql as $$
declare
  line record := dmutex.hand_over(r, b, null, last_token);
  head dmutex.attempts := line.head;
begin
  if head.id is not null
    and (line.has_room or line.frees_at - b.now < (head.expires - b.now) / 2) then
    perform dmutex.hint(head, 0);
  end if;
end $$;

-- Returns when a minimum hold ends that begins now. It must outlast a crash, so the commit waits.
create or replace function dmutex.begin_min_hold(r dmutex.request, b dmutex.batch)
returns timestamptz language plpgsql as $$
begin
  if r.min_hold = '0' then
    return null;
  end if;
  set local synchronous_commit = local;
  return b.now + r.min_hold;
end $$;

-- Gives a hold a whole lease, and records its minimum unless that has been done.
create or replace function dmutex.prolong(r dmutex.request, b dmutex.batch) returns void
language plpgsql as $$
begin
  update dmutex.attempts a
  set expires = b.now + b.lease,
    min_hold_until = coalesce(a.min_hold_until, dmutex.begin_min_hold(r, b))
  where a.id = r.id and a.name = r.name;
end $$;

-- Adds a place in the queue for the token 0, and otherwise a hold.
create or replace function dmutex.add(r dmutex.request, b dmutex.batch, ticket bigint, token bigint)
returns void language plpgsql as $$
begin
  insert into dmutex.attempts values (
    r.id, r.name, ticket, token, r.max_holders, 'live', b.now, b.now + b.lease,
    case when token > 0 then dmutex.begin_min_hold(r, b) end, b.client, r.holder);
  if ticket % 1009 = 0 and r.horizon > 0 and dmutex.is_bloated() then
    insert into dmutex.horizons values (r.name, r.horizon, b.now)
    on conflict (name) do update set horizon = excluded.horizon, noted = excluded.noted;
  end if;
end $$;

-- The operations try, wait and poll. Answers GRANTED with the token, QUEUED or PAUSED with the
-- ticket, BUSY, BROKEN or GONE. Then follow the name's horizon and, for a first waiter, the
-- milliseconds after which it should ask again. Last comes the id of the place or the hold
-- directly ahead, if that is the same client's.
create or replace function dmutex.acquire(r dmutex.request, b dmutex.batch) returns text
language plpgsql as $$
declare
  mine dmutex.attempts;
  line record;
  head dmutex.attempts;
  pause interval;
  ahead dmutex.attempts;
begin
  select * into mine from dmutex.attempts a where a.id = r.id and a.name = r.name;
  -- A grant from before the server forgot may have run out since, and others may have followed.
  if mine.state <> 'live' or mine.expires <= b.now or (mine.token > 0 and mine.ticket < b.born)
    or (mine.id is null and r.operation = 'poll') then
    return case mine.state when 'broken' then 'BROKEN' else 'GONE' end;
  elsif mine.token > 0 then
    perform dmutex.prolong(r, b);
    return 'GRANTED ' || mine.token;
  end if;

  line := dmutex.hand_over(r, b, case when mine.id is null then r.max_holders end, null);
  head := line.head;
  if line.callers_token is not null then
    perform dmutex.prolong(r, b);
    return 'GRANTED ' || line.callers_token;
  elsif mine.id is not null then
    update dmutex.attempts a set expires = b.now + b.lease where a.id = r.id and a.name = r.name;
  elsif line.has_room and not b.paused then
    mine.token := nextval('dmutex.numbers');
    perform dmutex.add(r, b, mine.token, mine.token);
    return concat_ws(' ', 'GRANTED', mine.token, least(line.horizon, mine.token));
  elsif r.operation = 'try' then
    return concat_ws(' ', case when line.has_room then 'PAUSED' else 'BUSY' end, 0, line.horizon);
  else
    mine.ticket := nextval('dmutex.numbers');
    perform dmutex.add(r, b, mine.ticket, 0);
  end if;

  if coalesce(head.id, r.id) = r.id and not line.has_room then
    -- A hold that is past its time and still there is fenced, most often for just a moment more.
    pause := greatest(line.frees_at - b.now, least((b.now - line.frees_at) / 2, '50 ms'));
  end if;
  if r.max_holders = 1 and coalesce(head.id, r.id) <> r.id then
    select * into ahead from dmutex.attempts a
    where a.name = r.name and a.token = 0 and a.ticket < mine.ticket
    order by a.ticket desc limit 1;
  elsif r.max_holders = 1 then
    select * into ahead from dmutex.attempts a
    where a.name = r.name and a.token > 0 and a.ticket >= line.horizon order by a.ticket limit 1;
  end if;
  return concat_ws(' ', case when line.has_room then 'PAUSED' else 'QUEUED' end, mine.ticket,
    least(line.horizon, mine.ticket), coalesce(ceil(1000 * extract(epoch from pause))::bigint + 1, 0),
    case when ahead.client = b.client then ahead.id end);
end $$;

-- A short cut for the operation wait, when the request before it in the batch has just been put last
-- in the same queue. It returns null for an attempt that has asked before.
create or replace function dmutex.join_behind(r dmutex.request, b dmutex.batch, ahead uuid)
returns text language plpgsql as $$
declare
  drawn bigint := nextval('dmutex.numbers');
begin
  insert into dmutex.attempts values (
    r.id, r.name, drawn, 0, r.max_holders, 'live', b.now, b.now + b.lease, null, b.client, r.holder)
  on conflict do nothing;
  return case when found then concat_ws(' ', 'QUEUED', drawn, 0, 0, ahead) end;
end $$;

-- Makes the attempt the holder if the lock has an exclusive hold of the same client's with a lower
-- token: that client has passed the lock on, perhaps several times. Tells whether it did.
create or replace function dmutex.inherit(r dmutex.request, b dmutex.batch) returns boolean
language plpgsql as $$
declare
  earlier dmutex.attempts;
begin
  select * into earlier from dmutex.attempts a
  where a.name = r.name and a.token > 0 and a.ticket >= r.horizon order by a.ticket limit 1;
  if not found or earlier.client <> b.client or earlier.token >= r.token
    or earlier.max_holders > 1 or earlier.min_hold_until is not null then
    return false;
  elsif not dmutex.remove(earlier.id, earlier.name) then
    return false;
  end if;
  -- The places between were passed the lock too.
  delete from dmutex.attempts a
  where a.name = r.name and a.token = 0 and a.ticket >= r.horizon and a.ticket < r.token;
  -- Its place may have run out, and a horizon have passed that. None has passed the earlier hold.
  update dmutex.attempts a
  set ticket = greatest(a.ticket, earlier.ticket), token = r.token, since = b.now,
    expires = b.now + b.lease
  where a.id = r.id and a.name = r.name;
  if not found then
    perform dmutex.add(r, b, nextval('dmutex.numbers'), r.token);
  end if;
  return true;
end $$;

-- The operation pass. Answers DONE if the attempt then has the lock.
create or replace function dmutex.pass(r dmutex.request, b dmutex.batch) returns text
language plpgsql as $$
begin
  if dmutex.inherit(r, b) then
    return 'DONE';
  end if;
  delete from dmutex.attempts a where a.id = r.id and a.name = r.name and a.token = 0;
  perform from dmutex.attempts a where a.id = r.id and a.name = r.name;
  -- The heir puts back a hold that the server has forgotten.
  return case when found or (b.paused and not b.reopened) then 'DONE' else 'GONE' end;
end $$;

-- Puts back a hold that the server has forgotten, if it has granted nothing since. Or the lock
-- has been passed on to it, and this is the first that the server hears of that.
create or replace function dmutex.restore(r dmutex.request, b dmutex.batch) returns boolean
language plpgsql as $$
declare
  rival dmutex.attempts;
begin
  if r.max_holders = 1 and r.min_hold = '0' and dmutex.inherit(r, b) then
    return true;
  elsif not b.paused or b.reopened then
    return false;
  end if;
  -- Of two holds that exclude each other, the earlier has ended, though its release was forgotten.
  for rival in
    select * from dmutex.attempts a
    where a.name = r.name and a.token > 0 and 1 in (a.max_holders, r.max_holders)
    order by a.ticket
  loop
    if rival.token > r.token then
      return false;
    end if;
    perform dmutex.remove(rival.id, rival.name);
  end loop;
  perform dmutex.remove(r.id, r.name); -- Its old place in the queue.
  perform dmutex.add(r, b, nextval('dmutex.numbers'), r.token);
  return true;
end $$;

-- The operations renew and restore. Answers DONE, BROKEN or GONE.
create or replace function dmutex.renew(r dmutex.request, b dmutex.batch) returns text
language plpgsql as $$
declare
  mine dmutex.attempts;
begin
  select * into mine from dmutex.attempts a where a.id = r.id and a.name = r.name;
  if mine.state <> 'live' then
    return case mine.state when 'broken' then 'BROKEN' else 'GONE' end;
  elsif mine.token is distinct from r.token then
    return case when r.operation <> 'renew' and dmutex.restore(r, b) then 'DONE' else 'GONE' end;
  elsif mine.ticket < b.born then
    -- Only a client that has had the hold all along can vouch for it, and it does so by restore.
    if r.operation = 'renew' then
      return 'GONE';
    end if;
    update dmutex.attempts a set ticket = nextval('dmutex.numbers')
    where a.id = r.id and a.name = r.name;
  end if;
  perform dmutex.prolong(r, b);
  return 'DONE';
end $$;

-- The operations leave and release. Answers GONE if the attempt did not hold the lock, and BROKEN if
-- its hold had been broken.
create or replace function dmutex.leave(r dmutex.request, b dmutex.batch) returns text
language plpgsql as $$
declare
  mine dmutex.attempts;
  keeps_minimum boolean;
  -- While forgotten holds may still be put back, a row that is missing or is only a place in the
  -- queue does not show that a hold was lost.
  without_hold text := case when b.paused and not b.reopened then 'DONE' else 'GONE' end;
begin
  if r.operation = 'release' and r.min_hold > '0' and r.token > 0 then
    perform dmutex.renew(r, b);
  elsif r.operation = 'leave' and r.token > 0 then
    perform dmutex.inherit(r, b);
  end if;
  select * into mine from dmutex.attempts a where a.id = r.id and a.name = r.name;
  if not found then
    return without_hold;
  end if;
  keeps_minimum := r.operation = 'release' and coalesce(mine.min_hold_until > b.now, false);
  if mine.min_hold_until > b.now and not keeps_minimum then
    set local synchronous_commit = local; -- Or a crash would bring the minimum back.
  end if;
  if keeps_minimum or not dmutex.remove(r.id, r.name) then
    update dmutex.attempts a
    set state = 'released', expires = least(a.expires, b.now),
      min_hold_until = case when keeps_minimum then a.min_hold_until end
    where a.id = r.id and a.name = r.name;
  end if;
  perform dmutex.move_on(r, b, case when mine.max_holders = 1 then mine.token end);
  return case when mine.state = 'broken' then 'BROKEN' when mine.token = 0 then without_hold
    when mine.token > 0 and mine.state = 'live' then 'DONE' else 'GONE' end;
end $$;

-- The operation break. The row stays until its holder has been told and leaves, or it expires.
create or replace function dmutex.break(r dmutex.request, b dmutex.batch) returns text
language plpgsql as $$
declare
  victim dmutex.attempts;
begin
  update dmutex.attempts a
  set state = case a.state when 'live' then 'broken' else a.state end, min_hold_until = null
  where a.id = r.id and a.name = r.name and a.token <> 0
    and greatest(a.expires, a.min_hold_until) > b.now
  returning * into victim;
  if not found then
    return 'GONE';
  end if;
  set local synchronous_commit = local;
  perform dmutex.hint(victim, 0);
  perform dmutex.move_on(r, b, null);
  return 'DONE';
end $$;

------------------------------------------------------------------------------------------------
-- The restart wait
--
-- A server that cannot vouch for its memory grants nothing until every hold that it may have
-- forgotten has run out. The marker changes only under an advisory lock, which every batch of
-- operations shares.
------------------------------------------------------------------------------------------------

-- Differs after a restart, and in a copy of the data: either may be from an old backup.
create or replace function dmutex.server() returns text language sql stable as $$
  select extract(epoch from pg_postmaster_start_time())::text || ' '
    || 'dmutex.marker'::regclass::oid::text || ' '
    || split_part(pg_relation_filepath('dmutex.marker'), '/', -2) -- The database's oid.
$$;

-- Whether the server has come out of a crash, a standby's life or a backup since it started.
create or replace function dmutex.has_recovered() returns boolean language plpgsql as $$
begin
  return pg_last_wal_replay_lsn() is not null;
exception when others then
  return true; -- Some managed servers do not say.
end $$;

-- Makes later numbers larger than the given one, and than the floor plus the time in microseconds.
create or replace function dmutex.raise_numbers(above bigint) returns bigint language sql as $$
  select setval('dmutex.numbers', greatest(
    above, nextval('dmutex.numbers'),
    f.height + (1000000 * extract(epoch from clock_timestamp()))::bigint))
  from dmutex.token_floor f
$$;

-- Writes a new marker. An empty server that has restarted looks just like a new one. So that first
-- use is quick, it waits only for first_use if it is on loopback or older than a lease.
create or replace function dmutex.begin_restart_wait(
  own_lease interval, first_use interval, on_loopback boolean)
returns void language plpgsql as $$
declare
  started timestamptz := pg_postmaster_start_time();
  m dmutex.marker;
  old dmutex.marker;
begin
  delete from dmutex.marker returning * into old;
  delete from dmutex.horizons; -- One above the numbers to come would hide their holders.
  m.reason := case
    when dmutex.has_recovered() then 'recovered'
    when split_part(old.server, ' ', 1) <> split_part(dmutex.server(), ' ', 1) then 'restarted'
    else 'new' end;
  m.since := case m.reason when 'restarted' then started else clock_timestamp() end;
  if m.reason <> 'recovered'
    and not exists (select from dmutex.leases l where l.in_use_until > started) then
    m.relief := case
      when current_setting('testkit.new_server', true) = 'on' then clock_timestamp()
      when on_loopback then clock_timestamp() + first_use
      else greatest(clock_timestamp() + first_use, started + own_lease) end;
  end if;
  insert into dmutex.marker
  values (
    true, dmutex.raise_numbers(0), dmutex.server(), m.reason, m.since, m.since, m.relief, false);
  perform dmutex.cover((select greatest(own_lease, max(l.lease)) from dmutex.leases l));
  perform pg_notify('dmutex', ''); -- Clients that knew an earlier marker now report it.
end $$;

-- Has the wait outlast a lease. A deposed primary may go on for its clients' next heartbeat.
create or replace function dmutex.cover(lease interval) returns void language sql as $$
  update dmutex.marker
  set ends = greatest(ends, since + lease * case reason when 'recovered' then 1.25 else 1 end)
$$;

-- Returns when the wait ends for a client, whose option restart-wait may be null.
create or replace function dmutex.wait_ends(m dmutex.marker, configured interval)
returns timestamptz language sql stable as $$
  select coalesce(m.since + configured, least(m.ends, m.relief))
$$;

------------------------------------------------------------------------------------------------
-- What clients call
--
-- The tables are nearly empty when a plan is made, and full of dead rows later. So the functions
-- that clients enter through leave the planner no choice but the indexes.
------------------------------------------------------------------------------------------------

-- Begins a transaction that sees what was committed while it waited for its turn, whatever the
-- default isolation level, and whose commit waits for no disk. It fails inside a caller's.
create or replace procedure dmutex.begin_work() language plpgsql as $$
begin
  if current_setting('transaction_isolation') <> 'read committed' then
    commit;
    set transaction isolation level read committed;
  end if;
  set local synchronous_commit = off;
  set local lock_timeout = '4s';
end $$;

-- The work of run, below. A procedure that commits can have no settings of its own.
create or replace function dmutex.serve(
  known_marker bigint, client text, lease interval, configured_wait interval,
  requests dmutex.request[])
returns text[] language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off
set plan_cache_mode = force_generic_plan as $$
declare
  m dmutex.marker;
  b dmutex.batch;
  r dmutex.request;
  wait_left interval;
  replies text[];
  reply text;
  older_tickets bigint;
  last_in_line dmutex.request;
begin
  perform pg_advisory_xact_lock_shared(1684894841, 'dmutex.marker'::regclass::integer);
  -- In one order, so that two batches cannot deadlock.
  perform pg_advisory_xact_lock(1684894840, t.turn)
  from (select dmutex.turn(q.name) as turn from unnest(requests) q order by 1) t;

  select * into m from dmutex.marker k where k.born = known_marker and k.server = dmutex.server();
  if not found then
    return '{}';
  end if;
  b.now := clock_timestamp();
  wait_left := greatest(dmutex.wait_ends(m, configured_wait) - b.now, '0');
  b := row(client, lease, b.now, m.born, wait_left > '0', m.reopened)::dmutex.batch;
  replies := array[m.reason, ceil(1000 * extract(epoch from wait_left))::text];
  -- A ticket above this is from this batch.
  older_tickets := case when cardinality(requests) > 1 then nextval('dmutex.numbers') end;
  foreach r in array requests loop
    reply := case when r.operation = 'wait' and r.name = last_in_line.name
      then dmutex.join_behind(r, b, last_in_line.id) end;
    reply := coalesce(reply, case
      when r.operation in ('try', 'wait', 'poll') then dmutex.acquire(r, b)
      when r.operation in ('leave', 'release') then dmutex.leave(r, b)
      when r.operation in ('renew', 'restore') then dmutex.renew(r, b)
      when r.operation = 'pass' then dmutex.pass(r, b)
      when r.operation = 'break' then dmutex.break(r, b) end);
    replies := replies || reply;
    if r.operation = 'wait' and reply like 'QUEUED%' then
      last_in_line := case when split_part(reply, ' ', 2)::bigint > older_tickets then r end;
    else
      last_in_line := null;
    end if;
  end loop;
  return replies;
end $$;

-- Runs a batch of operations. It answers with the reason for the last restart wait, the
-- milliseconds that are left of that, and a reply for each operation. If the client does not know
-- the present marker it does nothing, and answers with nothing: the client must call review.
--
-- It commits by itself, so that a client that stalls in mid-message cannot keep a name's turn.
create or replace procedure dmutex.run(
  known_marker bigint, client text, lease_millis bigint, configured_wait_millis bigint,
  operations text[], names bytea[], ids uuid[], tokens bigint[], max_holders integer[],
  min_hold_millis bigint[], holders bytea[], horizons bigint[], inout replies text[])
language plpgsql as $$
declare
  requests dmutex.request[] := '{}';
begin
  call dmutex.begin_work();
  for i in 1 .. cardinality(operations) loop
    requests[i] := row(operations[i], names[i], ids[i], tokens[i], max_holders[i],
      min_hold_millis[i] * interval '1 ms', holders[i], horizons[i])::dmutex.request;
  end loop;
  replies := dmutex.serve(known_marker, client, lease_millis * interval '1 ms',
    configured_wait_millis * interval '1 ms', requests);
  commit;
end $$;

-- Exchanges what a client and the server know, on connecting and with each heartbeat. A client
-- that knew an earlier marker proves that the server is not new.
create or replace procedure dmutex.review(
  lease_millis bigint, first_use_millis bigint, on_loopback boolean, highest_token bigint,
  inout known_marker bigint, inout longest_lease_millis bigint, inout floor bigint)
language plpgsql as $$
declare
  own_lease interval := lease_millis * interval '1 ms';
  m dmutex.marker;
  waiting boolean;
begin
  call dmutex.begin_work();
  select * into m from dmutex.marker k where k.server = dmutex.server();
  if m.born is distinct from known_marker
    or floor > (select f.height from dmutex.token_floor f) then
    perform pg_advisory_xact_lock(1684894841, 'dmutex.marker'::regclass::integer);
    update dmutex.token_floor f set height = floor where f.height < floor;
    if found then
      set local synchronous_commit = local;
      perform dmutex.raise_numbers(0);
    end if;
    if not exists (select from dmutex.marker k where k.server = dmutex.server()) then
      perform dmutex.begin_restart_wait(own_lease, first_use_millis * interval '1 ms', on_loopback);
    end if;

    select * into m from dmutex.marker;
    waiting := dmutex.wait_ends(m, null) > clock_timestamp();
    if known_marker not in (0, m.born) then
      update dmutex.marker set relief = null, reopened = reopened or not waiting;
      perform dmutex.cover(greatest(own_lease, longest_lease_millis * interval '1 ms'));
      perform dmutex.raise_numbers(highest_token);
    elsif waiting then
      perform dmutex.cover(own_lease);
    end if;
  end if;

  -- A client goes by a review for half a lease, and what it is granted then lasts for another.
  if not exists (
    select from dmutex.leases l
    where l.lease = own_lease and l.in_use_until > clock_timestamp() + 2 * own_lease) then
    set local synchronous_commit = local;
    insert into dmutex.leases values (own_lease, clock_timestamp() + 2 * own_lease + '1 min')
    on conflict (lease) do update set in_use_until = excluded.in_use_until;
  end if;
  delete from dmutex.leases where lease in (
    select l.lease from dmutex.leases l where l.in_use_until < clock_timestamp()
    for update skip locked);

  known_marker := m.born;
  longest_lease_millis := (select 1000 * extract(epoch from max(l.lease)) from dmutex.leases l);
  floor := (select f.height from dmutex.token_floor f);
  commit;
end $$;

-- The work of sweep, below.
create or replace function dmutex.remove_expired(round bigint) returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  pages bigint := pg_relation_size('dmutex.attempts') / current_setting('block_size')::integer;
  slices bigint := pages / 256 + 1;
  first_row tid := format('(%s,0)', round % slices * 256);
  last_row tid := format('(%s,0)', round % slices * 256 + 256);
  dead record;
  removed integer := 0;
begin
  for dead in
    select a.id, a.name from dmutex.attempts a
    where a.ctid >= first_row and a.ctid < last_row
      and greatest(a.expires, a.min_hold_until) < clock_timestamp()
    limit 256
  loop
    continue when not pg_try_advisory_xact_lock(1684894840, dmutex.turn(dead.name));
    perform from dmutex.attempts a
    where a.id = dead.id and a.name = dead.name
      and greatest(a.expires, a.min_hold_until) < clock_timestamp();
    if found and dmutex.remove(dead.id, dead.name) then
      removed := removed + 1;
    end if;
  end loop;
  return removed > 0;
end $$;

-- Removes what dead clients have left, from one slice of the table in each round, so that its time
-- is bounded. It waits for nobody. It answers whether it found any.
create or replace procedure dmutex.sweep(round bigint, inout more boolean) language plpgsql as $$
begin
  call dmutex.begin_work();
  more := dmutex.remove_expired(round);
  delete from dmutex.horizons where name in (
    select h.name from dmutex.horizons h
    where h.noted < now() - interval '1 day' or not (select dmutex.is_bloated())
    for update skip locked);
  commit;
end $$;

-- Tells whether the caller may vacuum the table, and could do so in a moment.
create or replace function dmutex.is_quick_to_vacuum() returns boolean language sql as $$
  select pg_has_role(c.relowner, 'usage') and pg_total_relation_size(c.oid) < 32 * 1024 * 1024
  from pg_class c where c.oid = 'dmutex.attempts'::regclass
$$;

-- Describes the first holders of the first held names in a range, for admin calls.
create or replace function dmutex.describe(
  from_name bytea, before_name bytea, max_names integer, max_each integer)
returns table (attempt dmutex.attempts, holders bigint, waiters bigint) language sql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
  select h.a, n.holders, n.waiters
  from (
    select a.name, count(*) as holders,
      (select count(*) from dmutex.attempts w
       where w.name = a.name and w.token = 0 and w.expires > statement_timestamp()) as waiters
    from dmutex.attempts a
    where a.name >= from_name and a.name < before_name and a.token > 0
      and greatest(a.expires, a.min_hold_until) > statement_timestamp()
    group by a.name order by a.name limit max_names) n,
  lateral (
    select a from dmutex.attempts a
    where a.name = n.name and a.token > 0
      and greatest(a.expires, a.min_hold_until) > statement_timestamp()
    order by a.ticket limit max_each) h
$$;

-- Returns a name's first living waiters, in order, for admin calls.
create or replace function dmutex.first_waiters(lock_name bytea, max_waiters integer)
returns setof dmutex.attempts language sql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
  select * from dmutex.attempts a
  where a.name = lock_name and a.token = 0 and a.expires > statement_timestamp()
  order by a.ticket limit max_waiters
$$;

-- Keeps a hold's rows from being removed until the caller's transaction ends, and tells whether
-- all are there. The caller's snapshot may be old, so its client must judge their deadlines.
create or replace function dmutex.fence(
  names bytea[], ids uuid[], tokens bigint[], timeout_millis bigint)
returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  mine dmutex.attempts;
  timeout interval := current_setting('idle_in_transaction_session_timeout');
begin
  -- A frozen caller would keep the names for ever.
  if timeout = '0' or timeout > timeout_millis * interval '1 ms' then
    perform set_config('idle_in_transaction_session_timeout', timeout_millis::text, true);
  end if;
  perform set_config('tcp_user_timeout', timeout_millis::text, true); -- Frozen in a long result.
  for i in 1 .. cardinality(names) loop
    select * into mine from dmutex.attempts a
    where a.id = ids[i] and a.name = names[i] and a.token = tokens[i] for key share;
    if not found or mine.state <> 'live' then
      return false;
    end if;
  end loop;
  return true;
end $$;
