package io.dmutex.contract.internal.cases;

import io.dmutex.contract.internal.run.CaseMethod;
import java.util.List;
import java.util.regex.Pattern;

/** The list of all topics. */
public final class Topics {
  private static final List<Class<?>> ALL =
      List.of(
          Exclusion.class,
          ToldFirst.class,
          Fencing.class,
          Order.class,
          HotLocks.class,
          NothingLeft.class,
          HonestAnswers.class,
          Outages.class,
          Threading.class,
          Reentry.class,
          Naming.class,
          Crashes.class,
          Restarts.class,
          Holds.class,
          Calls.class,
          Futures.class,
          AllOf.class,
          Options.class,
          SharedHolds.class,
          Permits.class,
          MinimumHolds.class,
          Leaders.class,
          Admin.class,
          Diagnosis.class,
          Listeners.class,
          Shutdown.class,
          Arguments.class);

  private Topics() {}

  /** Returns the cases in whose names the regular expression is found. */
  public static List<CaseMethod> select(String expression) {
    Pattern pattern = Pattern.compile(expression, Pattern.CASE_INSENSITIVE);
    List<CaseMethod> cases =
        ALL.stream()
            .flatMap(topic -> CaseMethod.in(topic).stream())
            .filter(each -> pattern.matcher(each.name()).find())
            .toList();
    if (cases.isEmpty()) {
      throw new IllegalArgumentException("No case of the contract matches '" + expression + "'");
    }
    return cases;
  }
}
