package io.dmutex.peer.internal.node;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.peer.internal.algorithm.Algorithm;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.MinimumTable.HoldKey;
import io.dmutex.peer.internal.node.MinimumTable.Row;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.LeaseTiming;
import io.dmutex.peer.internal.view.ViewLinks;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A member's claims that have a minimum hold. Each stands between its caller and {@link
 * MemberClaims}: it delays the report of the grant, and then the release.
 *
 * <pre>
 * State       Means                                          Next
 * WAITING     not granted, or a guest has yet to accept it   RECORDING
 * RECORDING   its row is on the way to every member          HELD, once all have it
 * HELD        its caller has the grant                       LINGERING or OVER, when that lets go
 * LINGERING   only the minimum keeps the lock                OVER, at its deadline
 * </pre>
 *
 * <p>A break or a lapse makes any of them OVER. So does the view's end for one that lingers: the
 * next leader adopts it from the {@link MinimumTable}, as it does for a member that has died.
 *
 * <p>Invariant: in an open view, each row that is in force has a claim in the algorithm.
 */
final class MinimumHolds {
  private enum State {
    WAITING,
    RECORDING,
    HELD,
    LINGERING,
    OVER
  }

  private record InView(ViewLinks links, FlushBarrier barrier, Algorithm algorithm) {}

  private final MemberClaims claims;
  private final AdminQueries queries;
  private final LeaseTiming lease;
  private final Environment environment;
  private final Consumer<Runnable> asEvent;
  private final MinimumTable table;

  /** Those that are recording, held or lingering. */
  private final Set<Hold> recorded = new LinkedHashSet<>();

  private @Nullable InView view;
  private boolean open;

  /** Timers run through {@code asEvent}, so that the member handles them as any other event. */
  MinimumHolds(
      MemberClaims claims,
      AdminQueries queries,
      LeaseTiming lease,
      Environment environment,
      Consumer<Runnable> asEvent) {
    this.claims = claims;
    this.queries = queries;
    this.lease = lease;
    this.environment = environment;
    this.asEvent = asEvent;
    table = new MinimumTable(environment, this::adopt);
  }

  /** Adds a claim, as {@link MemberClaims#add} does. */
  Attempt add(LockRequest request, LockListener listener, boolean hurried) {
    Hold hold = new Hold(request, listener);
    hold.claim = claims.add(request, hold, hurried, listener instanceof GuestRelay);
    return hold;
  }

  /** Comes after {@link MemberClaims#closeView}, so that no lock is released in the old view. */
  void closeView() {
    view = null;
    open = false;
    for (Hold hold : List.copyOf(recorded)) {
      if (hold.state == State.LINGERING) {
        hold.finish();
        claims.drop(hold.claim);
      }
    }
  }

  void enterView(ViewLinks links, FlushBarrier barrier, Algorithm algorithm) {
    view = new InView(links, barrier, algorithm);
    table.report(links, recorded.stream().map(hold -> HoldKey.of(hold.request)).toList());
  }

  void openView(long version) {
    open = true;
    table.follow(version);
    recorded.stream().filter(hold -> hold.state == State.RECORDING).forEach(Hold::record);
    tick();
  }

  /**
   * Tells whether the message was about minimum holds.
   *
   * @param version the view's, once it is prepared
   */
  boolean receive(Message message, ViewLinks links, long version) {
    // Either shows that the view is open, even if the leader's word of that is still under way.
    if (message instanceof MinimumTable.Add) {
      table.follow(version);
    } else if (message instanceof AdminQueries.Ask ask && ask.query().kind() == Query.Kind.BREAK) {
      table.follow(version);
      table.remove(new HoldKey(ask.query().name(), ask.query().holdId()));
    }
    return table.receive(message, links);
  }

  void tick() {
    table.dropExpired();
    recorded.forEach(Hold::setTimerIfDueSoon);
  }

  private void adopt(Row row) {
    if (view != null) {
      Hold hold = new Hold(row.grant().request(), /* caller= */ null);
      hold.state = State.LINGERING;
      hold.deadline = row.deadline();
      hold.claim = claims.adopt(row.grant(), hold, view.algorithm());
      recorded.add(hold);
    }
  }

  private final class Hold implements Attempt, LockListener {
    final LockRequest request;

    /** Null once it has let go. */
    @Nullable LockListener caller;

    State state = State.WAITING;
    long claim;
    boolean granted;
    boolean mayHaveARow;
    boolean hasTimer;
    long validUntil;
    long deadline;

    Hold(LockRequest request, @Nullable LockListener caller) {
      this.request = request;
      this.caller = caller;
    }

    @Override
    public void granted(long token, long until) {
      granted = true;
      validUntil = until;
      if (caller instanceof GuestRelay guest) {
        // A guest that died while it waited must not get a minimum, so it has to accept.
        guest.offer(this::accept);
      } else {
        accept();
      }
    }

    @Override
    public void confirmed(long until) {
      validUntil = until;
      if (!granted || state == State.HELD) {
        tell(listener -> listener.confirmed(until));
      }
    }

    @Override
    public void lost(String reason) {
      if (reason.equals(BROKEN)) {
        // The break may have reached another member ahead of the row, or its sender may die.
        removeRows();
        if (state == State.LINGERING) {
          claims.end(claim);
        }
      }
      finish();
      tell(listener -> listener.lost(reason));
    }

    @Override
    public void busy() {
      tell(LockListener::busy);
    }

    @Override
    public void unreachable(Throwable cause) {
      tell(listener -> listener.unreachable(cause));
    }

    @Override
    public void refused(Throwable cause) {
      tell(listener -> listener.refused(cause));
    }

    @Override
    public CompletableFuture<Ending> end() {
      caller = null;
      release();
      return removeRows();
    }

    @Override
    public CompletableFuture<Ending> endKeepingMinHold() {
      caller = null;
      if (state == State.HELD && deadline - environment.now() > 0) {
        state = State.LINGERING;
        setTimerIfDueSoon();
      } else {
        release();
      }
      return completedFuture(Ending.ENDED);
    }

    void accept() {
      if (state != State.WAITING) {
        return;
      }
      if (table.isFull()) {
        String limit = "a group keeps at most " + MinimumTable.MAX_ROWS + " minimum holds";
        refused(new NotGrantingException(limit, /* lasting= */ true));
        return;
      }
      state = State.RECORDING;
      recorded.add(this);
      record();
    }

    /** Starts the minimum now. If the view ends before all have the row, the next starts again. */
    void record() {
      if (view == null || !open) {
        return;
      }
      Grant grant = claims.grantOf(claim);
      deadline = environment.now() + MILLISECONDS.toNanos(request.minHoldMillis());
      mayHaveARow = true;
      table.add(new Row(grant, deadline), view.links());
      view.barrier().then(() -> report(grant.token()));
    }

    void report(long token) {
      if (state == State.RECORDING) {
        state = State.HELD;
        tell(listener -> listener.granted(token, validUntil));
      }
    }

    /** A timer cannot be cancelled, so none is set for longer than two ticks. */
    void setTimerIfDueSoon() {
      if (state != State.LINGERING || !open || hasTimer) {
        return;
      }
      long left = deadline - environment.now();
      if (left < 2 * lease.tick()) {
        hasTimer = true;
        environment.after(Math.max(0, left), () -> asEvent.accept(this::release));
      }
    }

    void release() {
      finish();
      claims.end(claim);
    }

    void finish() {
      state = State.OVER;
      recorded.remove(this);
    }

    CompletableFuture<Ending> removeRows() {
      boolean due = mayHaveARow;
      mayHaveARow = false;
      return due ? queries.endMinimumOf(request) : completedFuture(Ending.ENDED);
    }

    void tell(Consumer<LockListener> news) {
      if (caller != null) {
        news.accept(caller);
      }
    }
  }
}
