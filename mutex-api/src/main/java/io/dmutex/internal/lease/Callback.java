package io.dmutex.internal.lease;

/** Hears how one request to a store ended. */
public interface Callback<T> {
  /** Reports the store's answer. */
  void answered(T answer);

  /**
   * Reports that there is none.
   *
   * @param mayHaveRun whether the request may have had its effect all the same
   */
  void failed(StoreFailure failure, boolean mayHaveRun);
}
