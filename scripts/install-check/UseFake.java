import io.dmutex.Hold;
import io.dmutex.testkit.fake.FakeLocks;

/** Loses a lock on command, with nothing but the fake on the class path. */
public final class UseFake {
  private UseFake() {}

  public static void main(String[] args) throws InterruptedException {
    try (FakeLocks locks = FakeLocks.create()) {
      Hold hold = locks.client().mutex("orders").acquire();
      locks.lose("orders");
      if (hold.isValid()) {
        throw new AssertionError("The hold is valid after its loss");
      }
      System.out.println("  lost a lock on command");
    }
  }
}
