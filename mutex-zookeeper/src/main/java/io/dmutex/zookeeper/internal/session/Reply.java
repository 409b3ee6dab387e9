package io.dmutex.zookeeper.internal.session;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexUnavailableException;
import java.util.function.Function;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** A server's answer to one request: a value, or why there is none. */
public record Reply<T>(Code code, @Nullable T valueIfOk) {
  /** Tells whether the request succeeded. */
  public boolean ok() {
    return code == Code.OK;
  }

  /** Tells whether the node, or for a create its parent, does not exist. */
  public boolean missing() {
    return code == Code.NONODE;
  }

  /** Returns the value of a request that succeeded. */
  public T value() {
    return requireNonNull(valueIfOk);
  }

  /** Converts the value of a request that succeeded, and keeps a failure as it is. */
  <R> Reply<R> map(Function<T, R> conversion) {
    return new Reply<>(code, ok() ? conversion.apply(value()) : null);
  }

  /**
   * Words the failure for the user.
   *
   * @param action as in "read /dmutex"
   */
  public MutexUnavailableException refusal(String action) {
    String why =
        switch (code) {
          case NOAUTH -> "not authorized; check the user and password, and the nodes' ACLs";
          case INVALIDACL -> "the ACL is invalid; acl=creator needs a password or a certificate";
          case QUOTAEXCEEDED -> "a quota is used up";
          case NOCHILDRENFOREPHEMERALS -> "other software has an ephemeral node on that path";
          case NONODE -> "its parent is missing; a chroot must exist before it is used";
          default -> "the server refused";
        };
    return new MutexUnavailableException("cannot " + action + ": " + why + " (" + code + ")");
  }
}
