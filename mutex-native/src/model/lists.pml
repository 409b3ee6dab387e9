/*
 * A rolling change between two lists. Checked by scripts/model.
 *
 * Claim: the groups of the two lists never have holds at once, in whatever order machines restart
 * with either list, and whenever members enter and leave views.
 *
 * Bounds: the old list is machines 0, 1 and 2. In the new one, 3 replaces 0; or, with GROW, it has
 * five machines, of which the two new ones act as one. Each restarts any number of times with
 * either list, so the reverse changes are covered too. A group has one view, which members enter
 * and leave: views.pml covers what happens within a list. Precedence is left out, since it only
 * keeps members out of views, which here they may enter and leave at any time.
 *
 * Assumed, because nothing can protect lists that never meet: polls may take any time, but they are
 * answered. That ends for good if the groups are split, which may happen once a running group has
 * been heard by the other group. Of time, the model keeps only that holds outlast their group's
 * majority by no more than a lease that began afterwards, and that a member polls while it waits.
 */

/* Sets of machines are bits. */
#define OLD_LIST 7
#ifdef GROW
#define NEW_LIST 15
#define WEIGHT_OF_3 2
#else
#define NEW_LIST 14
#define WEIGHT_OF_3 1
#endif

#define OLD 0
#define NEW 1

#define bit(p) (1 << (p))
#define has(set, p) (((set) & bit(p)) != 0)
#define count(set) (has(set, 0) + has(set, 1) + has(set, 2) + WEIGHT_OF_3 * has(set, 3))
#define ALL (OLD_LIST | NEW_LIST)
#define isMajority(g, set) (2 * count(set) > ((g) == OLD -> count(OLD_LIST) : count(NEW_LIST)))

byte moved = ALL & ~OLD_LIST; /* those that have the new list */
byte inView;
byte announced; /* in the view, and its foreign members have been told */
byte vouched;
byte running;
byte waiting;     /* those whose lease of waiting will outlast the other group's holds */
byte suspects[4]; /* the foreign members that each last heard to be in a view */
byte asked[4];    /* foreign members that answered since it entered, or last began to wait */
bool holds[2];
bool split;

#define group(p) has(moved, p)
#define other(p) (1 - group(p))
#define membersOf(g) ((g) == NEW -> moved : ALL & ~moved)
#define foreignTo(p) membersOf(other(p))
#define stands(g) isMajority(g, announced & membersOf(g))
#define seesActiveForeign(p) isMajority(other(p), suspects[p])
#define hasReachedAll(p) (split || (foreignTo(p) & ~asked[p]) == 0)

/* The safety rules. */
#define MAY_VOUCH(p) (!seesActiveForeign(p) && (split || suspects[p] == 0))
#define MAY_FORGET(p) has(running, p)
#define HAS_TOLD_FOREIGN(p) hasReachedAll(p)
#define HAS_WAITED(p) (!has(waiting, p))

#define me _pid
byte each;

inline beginToWait(p) {
  asked[p] = 0;
  waiting = (holds[other(p)] && !stands(other(p)) -> waiting | bit(p) : waiting)
}

inline hear(p, q) {
  if
  :: seesActiveForeign(p) || has(inView & foreignTo(p), q) -> beginToWait(p)
  :: else
  fi;
  suspects[p] = (suspects[p] & ~bit(q)) | (inView & foreignTo(p) & bit(q))
}

inline leave(p) {
  inView = inView & ~bit(p);
  announced = announced & ~bit(p);
  vouched = vouched & ~bit(p);
  running = running & ~bit(p);
  asked[p] = 0
}

#define POLL(q) \
  :: d_step { \
       !split && has(foreignTo(me), q) -> \
       hear(q, me); \
       hear(me, q); \
       asked[me] = (has(inView & ~vouched, me) -> asked[me] | bit(q) : 0) \
     }

inline restartWith(g) {
  leave(me);
  for (each : 0 .. 3) {
    if
    :: seesActiveForeign(each) -> beginToWait(each)
    :: else
    fi;
    suspects[each] = suspects[each] & ~bit(me);
    asked[each] = asked[each] & ~bit(me)
  };
  each = 0;
  moved = (g == NEW -> moved | bit(me) : moved & ~bit(me));
  suspects[me] = inView & foreignTo(me);
  waiting = waiting & ~bit(me);
  beginToWait(me)
}

active [4] proctype Machine() {
  do
  POLL(0) POLL(1) POLL(2) POLL(3)

  /* Enter the view, leave it, and vouch. */
  :: d_step { !has(inView, me) -> inView = inView | bit(me) }
  :: d_step { has(inView, me) -> leave(me) }
  :: d_step {
       has(announced & ~vouched, me) &&
         MAY_VOUCH(me) && HAS_TOLD_FOREIGN(me) && HAS_WAITED(me) ->
       vouched = vouched | bit(me);
       asked[me] = 0
     }

  /* Restart with either list. */
  :: d_step { !split && has(NEW_LIST, me) -> restartWith(NEW) }
  :: d_step { !split && has(OLD_LIST, me) -> restartWith(OLD) }
  od
}

/* These steps only ever allow more, so it is enough to take each as early as it can be taken. */
#define AT_ONCE(p) \
  :: d_step { \
       has(inView & ~announced, p) && HAS_TOLD_FOREIGN(p) -> \
       announced = announced | bit(p); \
       waiting = (stands(group(p)) -> waiting & membersOf(group(p)) : waiting) \
     } \
  :: d_step { suspects[p] != 0 && MAY_FORGET(p) -> suspects[p] = 0 }

active proctype Eager() priority 2 {
  do
  AT_ONCE(0) AT_ONCE(1) AT_ONCE(2) AT_ONCE(3)
  od
}

#define knows(p, g) (group(p) == (g) || suspects[p] == (inView & membersOf(g)))
#define isKnownToAll(g) (knows(0, g) && knows(1, g) && knows(2, g) && knows(3, g))

/* A view opens, and its group has holds; those run out; or the groups are split. */
#define GROUP(g) \
  :: d_step { \
       isMajority(g, vouched & membersOf(g)) -> \
       assert(!holds[1 - g]); \
       holds[g] = true; \
       running = running | (announced & membersOf(g)); \
       vouched = vouched | running \
     } \
  :: d_step { holds[g] && !stands(g) -> holds[g] = false; waiting = waiting & membersOf(g) } \
  :: d_step { isMajority(g, running & membersOf(g)) && isKnownToAll(g) -> split = true }

active proctype Groups() {
  do
  GROUP(OLD) GROUP(NEW)
  od
}
