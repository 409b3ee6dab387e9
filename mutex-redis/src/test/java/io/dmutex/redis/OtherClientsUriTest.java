package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.RedisUri;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslVerifyMode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A URI that was written for another client means here what it means there. */
class OtherClientsUriTest extends RedisTestBase {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://h:7000?database=2&clientName=shop",
        "redis://h/3?db=3&libraryName=app&libraryVersion=1&timeout=5s",
        "redis+ssl://h/1",
        "rediss://h?verifyPeer=CA",
        "rediss://h?verifyPeer=full",
        "redis-sentinel://a#Main",
        "redis-sentinel://:pw@a:1,b:2,c/4#Main",
        "redis-sentinel://a,b/4?timeout=5s&clientName=shop#my%20main",
        "redis-sentinel://a,b?sentinelMasterId=Main&database=5",
        "rediss-sentinel://a/?sentinelMasterId=Main&verifyPeer=CA#Main"
      })
  void isReadAsLettuceReadsIt(String text) {
    RedisURI theirs = RedisURI.create(text);
    RedisUri ours = read(text);
    Deployment deployment = ours.deployment();

    List<RedisURI> hosts = theirs.getHost() == null ? theirs.getSentinels() : List.of(theirs);
    assertThat(deployment.addresses())
        .map(Object::toString)
        .isEqualTo(hosts.stream().map(host -> host.getHost() + ":" + host.getPort()).toList());
    assertThat(deployment.master())
        .isEqualTo(theirs.getHost() == null ? theirs.getSentinelMasterId() : "");
    assertThat(deployment.login().database()).isEqualTo(theirs.getDatabase());
    assertThat(deployment.login().clientName()).isEqualTo(theirs.getClientName());
    assertThat(ours.tls() != null).isEqualTo(theirs.isSsl());
    assertThat(ours.tls() == null || ours.tls().verifyHostname())
        .isEqualTo(theirs.getVerifyMode() == SslVerifyMode.FULL);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          valkey://h/2?protocol=3                     | redis://h/2
          VALKEYS://h/                                | rediss://h
          redis://h/? DB = 02 &SSL=True               | rediss://h/2
          redis-sentinel://a , b/1/#m/                | redis-sentinel://a,b/1?master=m
          redis-sentinel://a/1# m ?lease=3s           | redis-sentinel://a/1?master=m&lease=3s
          redis-sentinel://a?db=1#m&lease=3s          | redis-sentinel://a/1?master=m&lease=3s
          redis-sentinel://a? SentinelMasterID = m    | redis-sentinel://a?master=m
          redis-sentinel://a?master=m#1&prefix=p#     | redis-sentinel://a?master=m%231&prefix=p%23
          redis://h?prefix=p#q;db=1                   | redis://h/0?prefix=p%23q%3Bdb%3D1
          """)
  void meansTheSameAs(String typed, String plain) {
    assertThat(read(typed)).isEqualTo(read(plain));
  }

  @Test
  void aPasswordKeepsItsHash() {
    Deployment deployment = read("redis-sentinel://:a#b@h#m?sentinel-password=c#d").deployment();

    assertThat(deployment.master()).isEqualTo("m");
    assertThat(deployment.login().currentPassword()).isEqualTo("a#b");
    assertThat(deployment.sentinelLogin().currentPassword()).isEqualTo("c#d");
  }

  @OnBothDrivers
  void theServerSeesTheNameAndTheDatabase(String driver) throws Exception {
    String uri = "valkey://%s?db=2&clientName=%s&prefix=%2$s".formatted(server.address(), prefix);
    connect(uri, driver, "restart-wait=0s").mutex("a").acquire(PATIENCE);

    assertThat(String.join("\n", server.command("CLIENT", "LIST")))
        .containsPattern("name=" + prefix + " .* db=2 ");
  }

  private static RedisUri read(String text) {
    return RedisUri.of(MutexUri.parse(text));
  }
}
