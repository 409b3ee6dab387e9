package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.spi.Attempt.Ending;
import io.dmutex.spi.LockRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The asking side of inspect, list and break. Only a claim's own member knows who is behind it, so
 * a member asks every member of its view, and a guest asks its host to.
 */
public final class AdminQueries {
  /** Asks for a {@link Result} for each name or holder, and then an {@link Answered}. */
  public record Ask(long queryId, Query query) implements Message {}

  /** One part of an answer. */
  public record Result(long queryId, LockStatus status) implements Message {}

  /** Ends an answer. */
  public record Answered(long queryId) implements Message {}

  private static final class Pending {
    final Query query;
    final CompletableFuture<List<LockStatus>> answer;
    final Map<String, LockStatus> found = new TreeMap<>();
    int awaited;

    Pending(Query query, CompletableFuture<List<LockStatus>> answer) {
      this.query = query;
      this.answer = answer;
    }
  }

  private final Map<Long, Pending> open = new LinkedHashMap<>();
  private @Nullable Consumer<Message> recipients;
  private int recipientCount;
  private long lastId;

  static void answer(long queryId, List<LockStatus> statuses, Consumer<Message> asker) {
    statuses.forEach(status -> asker.accept(new Result(queryId, status)));
    asker.accept(new Answered(queryId));
  }

  void add(Query query, CompletableFuture<List<LockStatus>> answer) {
    Pending pending = new Pending(query, answer);
    open.put(++lastId, pending);
    ask(lastId, pending);
  }

  /** Breaks a hold of this process's own, so that no member remembers its minimum. */
  CompletableFuture<Ending> endMinimumOf(LockRequest request) {
    CompletableFuture<List<LockStatus>> answer = new CompletableFuture<>();
    add(Query.breakHold(request.name(), request.id()), answer);
    return answer.handle((broken, failure) -> Ending.ENDED);
  }

  /** Puts every open question, and later ones, to recipients that have not heard them. */
  void resume(Consumer<Message> newRecipients, int size) {
    recipients = newRecipients;
    recipientCount = size;
    dropAbandoned();
    open.forEach(this::ask);
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  void suspend() {
    recipients = null;
  }

  void dropAbandoned() {
    open.values().removeIf(pending -> pending.answer.isDone());
  }

  void report(NotGrantingException cause) {
    if (cause.isLasting()) {
      List<Pending> failed = new ArrayList<>(open.values());
      open.clear();
      failed.forEach(pending -> pending.answer.completeExceptionally(cause));
    }
  }

  /** Tells whether the message was part of an answer. */
  boolean receive(Message message) {
    if (message instanceof Result result) {
      Pending pending = open.get(result.queryId());
      if (pending != null) {
        pending.found.merge(
            pending.query.keyOf(result.status()), result.status(), LockStatus::merge);
      }
      return true;
    }
    if (message instanceof Answered answered) {
      Pending pending = open.get(answered.queryId());
      if (pending != null && --pending.awaited == 0) {
        open.remove(answered.queryId());
        pending.answer.complete(
            pending.found.values().stream()
                .filter(
                    status -> status.grant() != null || pending.query.kind() == Query.Kind.HOLDERS)
                .limit(pending.query.limit())
                .toList());
      }
      return true;
    }
    return false;
  }

  private void ask(long id, Pending pending) {
    if (recipients != null) {
      // Start afresh, except for a break: asked again, nobody would report the hold that it broke.
      if (pending.query.kind() != Query.Kind.BREAK) {
        pending.found.clear();
      }
      pending.awaited = recipientCount;
      recipients.accept(new Ask(id, pending.query));
    }
  }
}
