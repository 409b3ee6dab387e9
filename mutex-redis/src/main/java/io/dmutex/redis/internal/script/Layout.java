package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Maps names to keys and channels. A lock's key is its prefix and name, with nothing added, so that
 * other software can lock the same key. Every other key has the byte 0xFF, which no text has.
 */
public final class Layout {
  /** The number of hash slots in a cluster. */
  public static final int SLOTS = 16_384;

  private static final byte[] MARK = "\u00ff".getBytes(ISO_8859_1);
  private static final byte[] QUEUE = "\u00ffqueue".getBytes(ISO_8859_1);
  private static final byte[] DEADLINES = "\u00ffdeadlines".getBytes(ISO_8859_1);
  private static final byte[] COUNTER = "\u00fftoken".getBytes(ISO_8859_1);

  private static final byte[] STATE = "\u00ffstate".getBytes(ISO_8859_1);

  private final String prefixText;
  private final byte[] prefix;
  private final byte[] onlyCounter;
  private final byte[] onlyState;
  private final @Nullable ToIntFunction<byte[]> slotOf;

  /** For each slot, the least number that hashes to it. */
  private final int[] tags;

  private Layout(String prefix, @Nullable ToIntFunction<byte[]> slotOf) {
    this.prefixText = prefix;
    this.prefix = prefix.getBytes(UTF_8);
    this.onlyCounter = join(this.prefix, COUNTER);
    this.onlyState = join(this.prefix, STATE);
    this.slotOf = slotOf;
    this.tags = slotOf == null ? new int[0] : findTags(slotOf);
  }

  /** Returns the layout for servers that each hold every key. */
  public static Layout plain(String prefix) {
    return new Layout(prefix, null);
  }

  /** Returns the layout for a cluster, where a lock's other keys must share its slot. */
  public static Layout sharded(String prefix, ToIntFunction<byte[]> slotOf) {
    return new Layout(prefix, slotOf);
  }

  /** Tells whether one script may touch only one slot. */
  public boolean isSharded() {
    return slotOf != null;
  }

  /** Returns a lock's keys. */
  public Keys keysOf(String name) {
    byte[] nameBytes = name.getBytes(UTF_8);
    byte[] lock = join(prefix, nameBytes);
    if (slotOf == null) {
      return new Keys(List.of(lock, join(lock, QUEUE), join(lock, DEADLINES), onlyCounter), 0);
    }
    int slot = slotOf.applyAsInt(lock);
    byte[] start = startOf(slot);
    byte[] stem = join(start, nameBytes);
    return new Keys(
        List.of(lock, join(stem, QUEUE), join(stem, DEADLINES), join(start, COUNTER)), slot);
  }

  /** Returns the name of the lock with this key, if it is a lock's key. */
  public Optional<String> nameOf(byte[] key) {
    int length = key.length - prefix.length;
    if (length <= 0 || !Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length)) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          UTF_8.newDecoder().decode(ByteBuffer.wrap(key, prefix.length, length)).toString());
    } catch (CharacterCodingException notText) {
      return Optional.empty();
    }
  }

  /** Returns a pattern for {@code SCAN} that finds the locks whose names start so. */
  public String patternFor(String namePrefix) {
    return (prefixText + namePrefix).replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
  }

  /** Returns what goes before a client's id to make its channel. */
  public String channels() {
    return prefixText + "grants:";
  }

  /** Returns the channel on which a server says that it may have forgotten holds. */
  public String broadcastChannel() {
    return channels() + "all";
  }

  /** Returns the key with the marker and the records of a primary whose highest slot that is. */
  byte[] stateKey(int slot) {
    return slotOf == null ? onlyState : join(startOf(slot), STATE);
  }

  /** Returns the counter of a server that is no part of a cluster. */
  byte[] onlyCounter() {
    return onlyCounter;
  }

  /** Returns the channel of the Spring Integration registry whose keys have this prefix. */
  String springChannel() {
    return prefixText.replaceFirst(":$", "") + "-channel";
  }

  /** The prefix comes first, for ACL patterns, unless a brace in it would spoil the tag. */
  private byte[] startOf(int slot) {
    byte[] tag = join(MARK, ("{" + tags[slot] + "}").getBytes(US_ASCII));
    int open = prefixText.indexOf('{');
    boolean spoils = open >= 0 && prefixText.indexOf('}', open) <= open + 1;
    return spoils ? join(tag, prefix) : join(prefix, tag);
  }

  private static int[] findTags(ToIntFunction<byte[]> slotOf) {
    int[] tags = new int[SLOTS];
    Arrays.fill(tags, -1);
    for (int number = 0, found = 0; found < SLOTS; number++) {
      int slot = slotOf.applyAsInt(Integer.toString(number).getBytes(US_ASCII));
      if (tags[slot] < 0) {
        tags[slot] = number;
        found++;
      }
    }
    return tags;
  }

  private static byte[] join(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }
}
