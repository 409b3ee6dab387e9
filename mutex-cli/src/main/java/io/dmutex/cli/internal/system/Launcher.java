package io.dmutex.cli.internal.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import com.sun.jna.StringArray;
import io.dmutex.cli.internal.text.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Starts processes with {@code posix_spawn}. {@link ProcessBuilder} would close every descriptor
 * above 2, and write '?' for each byte of an argument that the locale lacks.
 */
public final class Launcher {
  /** More than any system's {@code sigset_t} and {@code posix_spawn} structures need. */
  private static final int STRUCTURE_BYTES = 1024;

  /** Above the descriptors that scripts pick for themselves, as in {@code exec 9>file}. */
  private static final int MIN_LIFELINE = 64;

  /** A pipe that nobody writes to. It reads as ended exactly when this process has. */
  private final int lifeline;

  /** A program could not be started. The message is the system's reason. */
  public static final class Failure extends Exception {
    private static final long serialVersionUID = 1L;

    /** Whether there is no such program. */
    public final boolean notFound;

    private Failure(int error) {
      super(Libc.strerror(error));
      notFound = error == Libc.ENOENT;
    }
  }

  private Launcher(int lifeline) {
    this.lifeline = lifeline;
  }

  /** Does the slow part of {@link #open} in the background. */
  public static void preload() {
    Thread loader =
        new Thread(
            () -> {
              try {
                Libc.load();
              } catch (UnsupportedOperationException e) {
                // open() tries again, and reports it.
              }
            },
            "dmutex-preload");
    loader.setDaemon(true);
    loader.start();
  }

  /**
   * Readies this process to be a parent: from now on the JVM's output goes nowhere, and on Linux
   * orphans become our children.
   *
   * @throws UnsupportedOperationException if this system cannot do it
   */
  public static Launcher open() {
    Libc.load();
    Descriptors.silenceJvm();
    Libc.becomeSubreaper();
    int[] ends = new int[2];
    Libc.pipe(ends);
    Set<Integer> taken = Descriptors.open().keySet();
    int lifeline = MIN_LIFELINE;
    while (taken.contains(lifeline)) {
      lifeline++;
    }
    Libc.dup2(ends[0], lifeline);
    Libc.close(ends[0]);
    return new Launcher(lifeline);
  }

  /** Returns the number under which a command has the lifeline, which marks what it starts. */
  public int lifeline() {
    return lifeline;
  }

  /** Starts a command with our caller's descriptors and variables, and returns its pid. */
  public long startCommand(List<Word> command, Map<String, Word> variables) throws Failure {
    List<String> environment =
        new ArrayList<>(List.of(Libc.environ().getStringArray(0, ISO_8859_1.name())));
    variables.forEach(
        (name, value) -> {
          environment.removeIf(entry -> entry.startsWith(name + "="));
          environment.add(name + "=" + value.bytes());
        });
    Map<Integer, Integer> descriptors = Descriptors.ofCaller();
    descriptors.put(lifeline, lifeline);
    List<String> words = new ArrayList<>(command.stream().map(Word::bytes).toList());

    int result = spawn(words, environment, descriptors, /* detached= */ false);
    if (result == -Libc.ENOEXEC) {
      // A script without "#!". Unlike execvp, posix_spawnp does not hand it to the shell.
      words.addAll(0, List.of("/bin/sh", "-c", "exec \"$@\"", "dmutex"));
      result = spawn(words, environment, descriptors, /* detached= */ false);
    }
    return pid(result);
  }

  /**
   * Starts a program as the leader of a new process group, which signals to ours do not reach. Its
   * input is the lifeline, and its output goes nowhere. Returns its pid.
   */
  public long startDetached(List<String> words, List<String> environment) throws Failure {
    return pid(spawn(words, environment, Map.of(0, lifeline, 1, 1, 2, 2), /* detached= */ true));
  }

  private static long pid(int result) throws Failure {
    if (result < 0) {
      throw new Failure(-result);
    }
    return result;
  }

  /**
   * Returns the pid, or the negated error number.
   *
   * @param descriptors for each number that the child is to have, ours for it
   */
  private static int spawn(
      List<String> words,
      List<String> environment,
      Map<Integer, Integer> descriptors,
      boolean detached) {
    try (Memory actions = new Memory(STRUCTURE_BYTES);
        Memory attributes = new Memory(STRUCTURE_BYTES);
        Memory noSignals = new Memory(STRUCTURE_BYTES);
        StringArray argv = strings(words);
        StringArray envp = strings(environment)) {
      require(Libc.posix_spawn_file_actions_init(actions));
      passOnly(descriptors, actions);

      // The JVM's threads block QUIT, and a child would inherit that.
      require(Libc.posix_spawnattr_init(attributes));
      require(Libc.sigemptyset(noSignals));
      require(Libc.posix_spawnattr_setsigmask(attributes, noSignals));
      setFlags(attributes, detached);

      int[] pid = new int[1];
      int error = Libc.posix_spawnp(pid, argv.getPointer(0), actions, attributes, argv, envp);
      require(Libc.posix_spawn_file_actions_destroy(actions));
      require(Libc.posix_spawnattr_destroy(attributes));
      return error == 0 ? pid[0] : -error;
    }
  }

  private static void passOnly(Map<Integer, Integer> descriptors, Pointer actions) {
    descriptors.forEach(
        (theirs, ours) -> {
          if (!theirs.equals(ours)) {
            require(Libc.posix_spawn_file_actions_adddup2(actions, ours, theirs));
          }
        });
    for (int open : Descriptors.open().keySet()) {
      if (!descriptors.containsKey(open)) {
        require(Libc.posix_spawn_file_actions_addclose(actions, open));
      }
    }
  }

  /** A session of its own also gives a process its own share of a busy Linux's processors. */
  private static void setFlags(Pointer attributes, boolean detached) {
    short attached = Libc.POSIX_SPAWN_SETSIGMASK;
    short newGroup = Libc.POSIX_SPAWN_SETSIGMASK | Libc.POSIX_SPAWN_SETPGROUP;
    short newSession = Libc.POSIX_SPAWN_SETSIGMASK | Libc.LINUX_POSIX_SPAWN_SETSID;
    if (!detached) {
      require(Libc.posix_spawnattr_setflags(attributes, attached));
    } else if (!Platform.isLinux() || Libc.posix_spawnattr_setflags(attributes, newSession) != 0) {
      require(Libc.posix_spawnattr_setflags(attributes, newGroup));
    }
  }

  private static StringArray strings(List<String> bytes) {
    return new StringArray(bytes.toArray(String[]::new), ISO_8859_1.name());
  }

  private static void require(int error) {
    if (error != 0) {
      throw new IllegalStateException("Cannot prepare a process: " + Libc.strerror(error));
    }
  }
}
