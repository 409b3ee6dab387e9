package io.dmutex.examples.recipes.coroutines

import io.dmutex.MutexLostException
import io.dmutex.MutexTimeoutException
import io.dmutex.testkit.fake.FakeLocks
import java.util.concurrent.Executor
import java.util.concurrent.LinkedBlockingQueue
import kotlin.random.Random
import kotlin.time.Duration.Companion.milliseconds
import kotlin.time.Duration.Companion.minutes
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.AutoClose
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.Timeout
import org.junit.jupiter.api.assertThrows

@Timeout(60)
class WithHoldTest {
  @AutoClose private val locks = FakeLocks.create()
  private val client = locks.client()
  private val mutex = client.mutex("report")

  @Test
  fun cancellationsThatRaceWithGrantsLeakNothing(): Unit = runBlocking {
    val names = List(2000) { "race:$it" }
    for (name in names) {
      val job =
        launch(Dispatchers.Default, UNDISPATCHED) {
          client.mutex(name).withHold(1.minutes) { awaitCancellation() }
        }
      val cancelAt = System.nanoTime() + Random.nextLong(300_000)
      while (System.nanoTime() < cancelAt) Thread.onSpinWait()
      job.cancelAndJoin()
    }
    await().untilAsserted { assertThat(names.count(locks::isHeld)).`as`("locks leaked").isZero() }
  }

  @Test
  fun aCancellationBetweenTheGrantAndTheResumptionLeaksNothing(): Unit = runBlocking {
    val steps = LinkedBlockingQueue<Runnable>()
    val other = locks.holdElsewhere("report")
    val job =
      launch(Executor(steps::add).asCoroutineDispatcher(), UNDISPATCHED) {
        mutex.withHold(1.minutes) { error("A cancelled coroutine must not run its block") }
      }
    other.close()
    val resumption = steps.take()

    job.cancel()
    resumption.run()
    while (!job.isCompleted) steps.take().run()

    assertThat(locks.isHeld("report")).isFalse()
  }

  @Test
  fun aCancelledWaiterLeavesTheQueue(): Unit = runBlocking {
    locks.holdElsewhere("report")
    val job = launch(start = UNDISPATCHED) { mutex.withHold(10.minutes) {} }
    await().until { waiters() == 1 }
    job.cancelAndJoin()
    await().until { waiters() == 0 }
  }

  @Test
  fun aCancelledBlockKeepsTheLockUntilItHasEnded(): Unit = runBlocking {
    val begun = CompletableDeferred<Unit>()
    var heldToTheEnd = false
    val job = launch {
      mutex.withHold(1.minutes) { hold ->
        try {
          begun.complete(Unit)
          awaitCancellation()
        } finally {
          heldToTheEnd = hold.isValid
        }
      }
    }
    begun.await()
    job.cancelAndJoin()
    assertThat(heldToTheEnd).isTrue()
    assertThat(locks.isHeld("report")).isFalse()
  }

  @Test
  fun aLossCancelsTheBlockAndIsThrown(): Unit = runBlocking {
    assertThrows<MutexLostException> {
      mutex.withHold(1.minutes) {
        locks.lose("report")
        awaitCancellation()
      }
    }
  }

  @Test
  fun childrenRunUnderTheLock(): Unit = runBlocking {
    var heldInChild = false
    val result =
      mutex.withHold(1.minutes) { hold ->
        launch {
          delay(10)
          heldInChild = hold.isValid
        }
        "done"
      }
    assertThat(result).isEqualTo("done")
    assertThat(heldInChild).isTrue()
    assertThat(locks.isHeld("report")).isFalse()
  }

  @Test
  fun aFailureIsThrownAndFreesTheLock(): Unit = runBlocking {
    assertThrows<IllegalStateException> {
      sendInvoice(client, 7) {
        assertThat(locks.isHeld("invoice:7")).isTrue()
        error("No paper")
      }
    }
    assertThat(locks.isHeld("invoice:7")).isFalse()
  }

  @Test
  fun aBusyLockTimesOut(): Unit = runBlocking {
    locks.holdElsewhere("report")
    assertThrows<MutexTimeoutException> { mutex.withHold(50.milliseconds) {} }
  }

  private fun waiters() = client.admin().inspect("report").get().waiters()
}
