package io.dmutex.cli.internal.command;

/** Ends the command with one line on standard error. The statuses from 64 follow sysexits.h. */
final class Exit extends RuntimeException {
  static final int OK = 0;
  static final int NO_SUCH_HOLD = 1;
  static final int USAGE = 64;
  static final int UNAVAILABLE = 69;
  static final int INTERNAL = 70;
  static final int BUSY = 75;
  static final int LOST = 76;
  static final int CANNOT_EXECUTE = 126;
  static final int NOT_FOUND = 127;

  private static final long serialVersionUID = 1L;

  final int status;

  Exit(int status, String message) {
    super(message);
    this.status = status;
  }
}
