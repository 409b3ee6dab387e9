package io.dmutex.peer.internal.net;

import io.dmutex.internal.config.Address;
import java.net.UnknownHostException;

/** Says where to dial a member. Tests and measurements put their proxies in the way with it. */
@FunctionalInterface
public interface Router {
  /** Dials each member where the list says. */
  Router DIRECT = member -> member;

  /** Returns where to connect. Called for each try, on a thread that may block. */
  Address route(Address member) throws UnknownHostException;
}
