/*
 * Views and quorum leases, for a list of three. Checked by scripts/model.
 *
 * Claim: no two processes hold the lock at once, whichever views are proposed, however late
 * messages arrive, and whenever a quorum lease runs out.
 *
 * Bounds: one lock, three views, and one crash and restart. Processes 0, 1 and 2 are the members,
 * and process 3 is what 2 restarts as. A hold outlives its process until its quorum lease ends, as
 * a guest's does. A clean leave needs no step of its own: it is a lapse, and then silence.
 *
 * Left to the simulator: the algorithms (inside a view, the lock is simply correct), fencing
 * tokens, progress, and clocks. Of time, the model keeps what the drift margin ensures: a promise
 * lasts at least as long as any quorum lease that rests on it. Here it lasts not a moment longer.
 *
 * No message is ever under way. A lost one is a step not taken, and a late one a step taken late.
 * An acknowledgement counts as soon as it is given, since a delay would only shorten a quorum
 * lease.
 */

#define VIEWS 3
#define NONE 0
#define OLD 2
#define NEW 3
#define EVERYONE 15

/* Sets, of processes or of views, are bits. */
#define bit(p) (1 << (p))
#define has(set, p) (((set) & bit(p)) != 0)
#define count(set) (has(set, 0) + has(set, 1) + has(set, 2) + has(set, 3))

/* Each view. Its number is its epoch. The tallies are its leader's. */
byte members[VIEWS + 1];
byte reported[VIEWS + 1];
byte vouched[VIEWS + 1];
byte confirmed[VIEWS + 1];

/* Each process. */
byte view[4];
byte epoch[4];
byte backers[4]; /* whose acknowledgements its quorum lease rests on; none if it has no lease */
byte earned;     /* those that gained a quorum lease in their present view */

byte holders;
byte informed; /* the views whose algorithm knows of the hold */

bool restarted;
byte suspects = EVERYONE; /* whom NEW assumes that OLD made promises to */

#define runs(p) ((p) < OLD || ((p) == NEW) == restarted)
#define owes(p, to) has(backers[to], p)
#define inherits(p, to) ((p) == NEW && has(suspects, to) && owes(OLD, to))
#define binds(p, to) (!has(members[view[p]], to) && (owes(p, to) || inherits(p, to)))

/* The safety rules. */
#define IS_MAJORITY(set) (count(set) >= 2)
#define MAY_INSTALL(p, v) ((v) > epoch[p])
#define MAY_ACKNOWLEDGE(p, to) (view[p] == view[to])
#define MAY_VOUCH(p) (!binds(p, 0) && !binds(p, 1) && !binds(p, 2) && !binds(p, 3))
#define IS_PREPARED(v) (reported[v] == members[v] && IS_MAJORITY(vouched[v]))
#define IS_OPEN(v) (confirmed[v] == members[v])

#define me _pid
#define here view[me]

/* Wiping a view that nobody is in or can enter changes nothing, and saves states. */
#define canEnter(p, v) (MAY_INSTALL(p, v) && !((p) == OLD && restarted))
#define past(p, v) (!has(members[v], p) || (view[p] != (v) && !canEnter(p, v)))
#define WIPED 16
byte each;
inline moveTo(v) {
  here = v;
  earned = earned & ~bit(me);
  for (each : 1 .. VIEWS) {
    if
    :: members[each] != NONE && past(0, each) && past(1, each) && past(2, each) && past(3, each) ->
       members[each] = WIPED; reported[each] = NONE; vouched[each] = NONE; confirmed[each] = NONE;
       informed = informed & ~bit(each)
    :: else
    fi
  };
  each = 0
}

inline endHold() {
  informed = (has(holders, me) -> NONE : informed);
  holders = holders & ~bit(me)
}

/* Any set may be proposed at any time, so the model covers every way to detect failures. */
/* A proposal can wait until just before it is installed, so one at a time is enough. */
#define unused(v) (members[v] != NONE && members[v] != WIPED && reported[v] == NONE)
#define PROPOSE(v, set) \
  :: d_step { \
       members[v] == NONE && IS_MAJORITY(set) && (restarted || !has(set, NEW)) \
         && !unused(1) && !unused(2) && !unused(3) -> \
       members[v] = set \
     }
#define PROPOSE_ANY(v) \
  PROPOSE(v, 1) PROPOSE(v, 2) PROPOSE(v, 3) PROPOSE(v, 4) PROPOSE(v, 5) PROPOSE(v, 6) \
  PROPOSE(v, 7) PROPOSE(v, 8) PROPOSE(v, 9) PROPOSE(v, 10) PROPOSE(v, 11)

#define INSTALL(v) \
  :: d_step { \
       runs(me) && has(members[v], me) && MAY_INSTALL(me, v) -> \
       epoch[me] = v; \
       reported[v] = reported[v] | bit(me); \
       informed = (has(holders, me) -> informed | bit(v) : informed); \
       moveTo(v) \
     }

#define ACKNOWLEDGED_BY(p) \
  :: d_step { \
       here != NONE && runs(p) && MAY_ACKNOWLEDGE(p, me) && IS_MAJORITY(bit(p) | bit(me)) -> \
       backers[me] = bit(p) | bit(me); \
       earned = earned | bit(me) \
     }

active [4] proctype Process() {
  do
  INSTALL(1) INSTALL(2) INSTALL(3)
  ACKNOWLEDGED_BY(0) ACKNOWLEDGED_BY(1) ACKNOWLEDGED_BY(2) ACKNOWLEDGED_BY(3)

  /* Grant. */
  :: d_step {
       here != NONE && IS_OPEN(here) && backers[me] != NONE && !has(informed, here) ->
       assert(holders == NONE);
       holders = bit(me);
       informed = bit(here)
     }
  /* Release. */
  :: d_step { has(holders, me) -> endHold() }
  /* Lapse. */
  :: d_step { backers[me] != NONE -> backers[me] = NONE; endHold(); moveTo(NONE) }
  /* Crash, and restart. */
  :: d_step { me == OLD && !restarted -> restarted = true; epoch[me] = 0; moveTo(NONE) }
  od
}

/* These steps only ever allow more, so it is enough to take each as early as it can be taken. */
#define OPENING(p) \
  :: d_step { \
       view[p] != NONE && !has(vouched[view[p]], p) && MAY_VOUCH(p) -> \
       vouched[view[p]] = (IS_MAJORITY(vouched[view[p]] | bit(p)) -> members[view[p]] : bit(p)) \
     } \
  :: d_step { \
       has(earned & ~confirmed[view[p]], p) && IS_PREPARED(view[p]) -> \
       confirmed[view[p]] = confirmed[view[p]] | bit(p) \
     }

active proctype Openings() priority 2 {
  do
  OPENING(0) OPENING(1) OPENING(2) OPENING(3)
  /* Once its view is open, a restarted member need suspect only that view's members. */
  :: d_step {
       view[NEW] != NONE && IS_OPEN(view[NEW]) && (suspects & ~members[view[NEW]]) != NONE ->
       suspects = suspects & members[view[NEW]]
     }
  od
}

active proctype Leaders() {
  do
  PROPOSE_ANY(1) PROPOSE_ANY(2) PROPOSE_ANY(3)
  od
}
