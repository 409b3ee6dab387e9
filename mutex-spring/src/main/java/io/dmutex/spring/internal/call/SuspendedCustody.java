package io.dmutex.spring.internal.call;

import java.util.ArrayList;
import java.util.List;

/** The holds of transactions that this thread has set aside, as for {@code REQUIRES_NEW}. */
final class SuspendedCustody {
  private static final ThreadLocal<List<Custody>> SUSPENDED =
      ThreadLocal.withInitial(ArrayList::new);

  private SuspendedCustody() {}

  static void add(Custody custody) {
    SUSPENDED.get().add(custody);
  }

  static void remove(Custody custody) {
    SUSPENDED.get().remove(custody);
  }

  static boolean keeps(String name) {
    return SUSPENDED.get().stream().anyMatch(custody -> custody.keeps(name));
  }
}
