package io.dmutex.comparison.faults.history;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;

/**
 * What a call asks for. The checker has the rule's numbers here and not from the library, so that a
 * mistake there cannot blind it.
 *
 * @param limit how many may hold the lock at once, this hold included
 * @param minHold the minimum hold, in the {@link Clock}'s microseconds
 */
public record Form(int limit, long minHold) {
  /** An ordinary hold. */
  public static final Form EXCLUSIVE = new Form(1, 0);

  /** A shared hold. */
  public static final Form SHARED = new Form(Integer.MAX_VALUE, 0);

  /** Tells whether its holder is the only one, and so may write. */
  @JsonIgnore
  public boolean isExclusive() {
    return limit == EXCLUSIVE.limit;
  }

  /** Tells whether it is one of a semaphore's permits. */
  @JsonIgnore
  public boolean isPermit() {
    return !isExclusive() && limit != SHARED.limit;
  }

  /** Tells whether the two can never be held at once. */
  public boolean excludes(Form other) {
    return isExclusive() || other.isExclusive();
  }

  /** Tells whether holds of all these forms may be valid at once. */
  public static boolean fitTogether(List<Form> forms) {
    return forms.stream().allMatch(form -> forms.size() <= form.limit);
  }
}
