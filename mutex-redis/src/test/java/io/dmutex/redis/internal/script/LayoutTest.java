package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import redis.clients.jedis.util.JedisClusterCRC16;

class LayoutTest {
  private static final Map<String, Layout> SHARDED = new ConcurrentHashMap<>();

  @Property(seed = "1")
  void aLocksKeysShareASlot(@ForAll("prefixes") String prefix, @ForAll("names") String name) {
    Keys keys = sharded(prefix).keysOf(name);
    assertThat(keys.all()).extracting(JedisClusterCRC16::getSlot).containsOnly(keys.slot());
  }

  @Property(seed = "2")
  void twoNamesShareNoKeyButTheCounter(
      @ForAll("prefixes") String prefix, @ForAll("names") String one, @ForAll("names") String two) {
    Assume.that(!one.equals(two));
    for (Layout layout : List.of(Layout.plain(prefix), sharded(prefix))) {
      assertThat(texts(layout, one).subList(0, 3)).doesNotContainAnyElementsOf(texts(layout, two));
    }
  }

  @Property(seed = "3")
  void onlyALocksOwnKeyReadsAsAName(
      @ForAll("prefixes") String prefix, @ForAll("names") String name) {
    for (Layout layout : List.of(Layout.plain(prefix), sharded(prefix))) {
      assertThat(layout.keysOf(name).all().stream().flatMap(key -> layout.nameOf(key).stream()))
          .containsExactly(name);
    }
  }

  @Example
  void aClustersKeysAreAsReleased() {
    assertThat(texts(sharded("dmutex:"), "orders"))
        .containsExactly(
            "dmutex:orders",
            "dmutex:\u00ff{26678}orders\u00ffqueue",
            "dmutex:\u00ff{26678}orders\u00ffdeadlines",
            "dmutex:\u00ff{26678}\u00fftoken");
    assertThat(texts(sharded("a{"), "b").get(1)).isEqualTo("\u00ff{16189}a{b\u00ffqueue");
  }

  @Provide
  Arbitrary<String> prefixes() {
    return Arbitraries.of("", "dmutex:", "{app}:", "{", "}", "{}", "a{b", "}{", "{}{a}", "{{a}");
  }

  @Provide
  Arbitrary<String> names() {
    return Arbitraries.of("{", "}", "a", ":", "\u00ff", "queue", "token", "0", "打", "😀")
        .list()
        .ofMinSize(1)
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }

  private static Layout sharded(String prefix) {
    return SHARDED.computeIfAbsent(prefix, unused -> Layout.sharded(prefix, SlotHash::getSlot));
  }

  private static List<String> texts(Layout layout, String name) {
    return layout.keysOf(name).all().stream().map(key -> new String(key, ISO_8859_1)).toList();
  }
}
