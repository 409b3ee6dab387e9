package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Message;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The asking side of admin. Only a claim's own member knows who is behind it, so a member asks
 * every member of its view, and a guest asks its host to.
 */
public final class Surveys {
  /** Asks for a {@link Finding} for each name, and then an {@link Answered}. */
  public record Ask(long survey, Query query) implements Message {}

  /** One name of an answer. */
  public record Finding(long survey, Sighting sighting) implements Message {}

  /** Ends an answer. */
  public record Answered(long survey) implements Message {}

  private static final class Survey {
    final Query query;
    final CompletableFuture<List<Sighting>> answer;
    final Map<String, Sighting> found = new TreeMap<>();
    int awaited;

    Survey(Query query, CompletableFuture<List<Sighting>> answer) {
      this.query = query;
      this.answer = answer;
    }
  }

  private final Map<Long, Survey> open = new LinkedHashMap<>();
  private @Nullable Consumer<Message> audience;
  private int audienceSize;
  private long lastId;

  static void answer(long survey, List<Sighting> sightings, Consumer<Message> asker) {
    sightings.forEach(sighting -> asker.accept(new Finding(survey, sighting)));
    asker.accept(new Answered(survey));
  }

  void add(Query query, CompletableFuture<List<Sighting>> answer) {
    Survey survey = new Survey(query, answer);
    open.put(++lastId, survey);
    ask(lastId, survey);
  }

  /** Puts every open question, and later ones, to an audience that has not heard them. */
  void resume(Consumer<Message> newAudience, int size) {
    audience = newAudience;
    audienceSize = size;
    dropAbandoned();
    open.forEach(this::ask);
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  void suspend() {
    audience = null;
  }

  void dropAbandoned() {
    open.values().removeIf(survey -> survey.answer.isDone());
  }

  void report(Trouble trouble) {
    if (trouble.isLasting()) {
      List<Survey> failed = new ArrayList<>(open.values());
      open.clear();
      failed.forEach(survey -> survey.answer.completeExceptionally(trouble));
    }
  }

  /** Tells whether the message was part of an answer. */
  boolean receive(Message message) {
    if (message instanceof Finding finding) {
      Survey survey = open.get(finding.survey());
      if (survey != null) {
        survey.found.merge(finding.sighting().name(), finding.sighting(), Sighting::merge);
      }
      return true;
    }
    if (message instanceof Answered answered) {
      Survey survey = open.get(answered.survey());
      if (survey != null && --survey.awaited == 0) {
        open.remove(answered.survey());
        survey.answer.complete(
            survey.found.values().stream()
                .filter(Sighting::isHeld)
                .limit(survey.query.limit())
                .toList());
      }
      return true;
    }
    return false;
  }

  private void ask(long id, Survey survey) {
    if (audience != null) {
      // A hold that the last audience broke stays broken.
      if (survey.query.kind() != Query.Kind.BREAK) {
        survey.found.clear();
      }
      survey.awaited = audienceSize;
      audience.accept(new Ask(id, survey.query));
    }
  }
}
