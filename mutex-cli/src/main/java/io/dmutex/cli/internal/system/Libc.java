package io.dmutex.cli.internal.system;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The functions of the C library that we call, as their manual pages describe them. */
final class Libc {
  // The same on Linux and macOS, except where the name says otherwise.
  static final int ENOENT = 2;
  static final int ENOEXEC = 8;
  static final int O_WRONLY = 1;
  static final int SIGKILL = 9;
  static final int WNOHANG = 1;
  static final int WUNTRACED = 2;
  static final short POSIX_SPAWN_SETPGROUP = 0x02;
  static final short POSIX_SPAWN_SETSIGMASK = 0x08;
  static final short LINUX_POSIX_SPAWN_SETSID = 0x80;
  private static final int LINUX_PR_SET_CHILD_SUBREAPER = 36;

  private static boolean loaded;

  private Libc() {}

  /**
   * Must come before any other call.
   *
   * @throws UnsupportedOperationException if this system cannot load JNA
   */
  static synchronized void load() {
    if (loaded) {
      return;
    }
    // Or JNA runs ldconfig to look for libraries, and we need none that is not loaded already.
    System.setProperty("jna.platform.library.path", "");
    if (System.getProperty("jna.boot.library.path") == null) {
      System.setProperty("jna.tmpdir", folderForJna());
    }
    try {
      Native.register(Libc.class, NativeLibrary.getProcess());
    } catch (LinkageError e) {
      throw new UnsupportedOperationException("run cannot call this system's C library: " + e, e);
    }
    loaded = true;
  }

  /** JNA unpacks its native part, loads it and deletes it. Many systems mount /tmp noexec. */
  private static String folderForJna() {
    List<String> folders =
        Stream.of(
                System.getProperty("jna.tmpdir"),
                System.getenv("TMPDIR"),
                System.getProperty("java.io.tmpdir"),
                System.getenv("XDG_RUNTIME_DIR"),
                System.getProperty("user.home"),
                "/var/tmp",
                "/dev/shm")
            .filter(Objects::nonNull)
            .filter(folder -> folder.startsWith("/"))
            .toList();
    for (String folder : folders) {
      if (allowsPrograms(new File(folder))) {
        return folder;
      }
    }
    throw new UnsupportedOperationException(
        "run needs a writable folder that is not mounted noexec; set TMPDIR to one. Tried "
            + String.join(", ", folders));
  }

  private static boolean allowsPrograms(File folder) {
    try {
      File probe = File.createTempFile("dmutex", null, folder);
      boolean executable = probe.setExecutable(true) && probe.canExecute();
      return probe.delete() && executable;
    } catch (IOException e) {
      return false;
    }
  }

  /** Returns {@code char **environ}. */
  static Pointer environ() {
    return NativeLibrary.getProcess().getGlobalVariableAddress("environ").getPointer(0);
  }

  /** Has orphans among our descendants become our children. Only Linux can. */
  static void becomeSubreaper() {
    if (Platform.isLinux()) {
      NativeLong unused = new NativeLong(0);
      Object[] arguments = {
        LINUX_PR_SET_CHILD_SUBREAPER, new NativeLong(1), unused, unused, unused
      };
      NativeLibrary.getProcess().getFunction("prctl").invokeInt(arguments);
    }
  }

  static native int open(String path, int flags) throws LastErrorException;

  static native int dup(int descriptor) throws LastErrorException;

  static native int dup2(int from, int to) throws LastErrorException;

  static native int pipe(int[] ends) throws LastErrorException;

  static native int close(int descriptor);

  static native int kill(int pid, int signal);

  static native int waitpid(int pid, int[] status, int options);

  static native String strerror(int error);

  static native int sigemptyset(Pointer set);

  static native int posix_spawnp(
      int[] pid, Pointer file, Pointer actions, Pointer attributes, Pointer argv, Pointer envp);

  static native int posix_spawn_file_actions_init(Pointer actions);

  static native int posix_spawn_file_actions_adddup2(Pointer actions, int from, int to);

  static native int posix_spawn_file_actions_addclose(Pointer actions, int descriptor);

  static native int posix_spawn_file_actions_destroy(Pointer actions);

  static native int posix_spawnattr_init(Pointer attributes);

  static native int posix_spawnattr_setflags(Pointer attributes, short flags);

  static native int posix_spawnattr_setsigmask(Pointer attributes, Pointer set);

  static native int posix_spawnattr_destroy(Pointer attributes);
}
