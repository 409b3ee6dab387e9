package io.dmutex.spring.internal.hold;

import io.dmutex.Hold;
import java.util.List;
import java.util.stream.Stream;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** The holds of the annotated publishers that a subscription runs within. */
public final class SubscriberHolds {
  private SubscriberHolds() {}

  /** Returns the holds in a subscriber's context, the outermost first. */
  public static List<MethodHold> in(ContextView context) {
    return context.<List<MethodHold>>getOrEmpty(SubscriberHolds.class).orElse(List.of());
  }

  /** Returns the context for a body that runs under one more hold. */
  public static Context with(Context context, MethodHold hold) {
    List<MethodHold> all = Stream.concat(in(context).stream(), Stream.of(hold)).toList();
    return context.put(Hold.class, hold).put(SubscriberHolds.class, all);
  }
}
