package io.dmutex.examples.recipes.coroutines

import io.dmutex.Hold
import io.dmutex.Mutex
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.cancel
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.future.await
import kotlinx.coroutines.withContext

/** Runs [block] under this lock. A loss cancels the block, and throws `MutexLostException`. */
suspend fun <T> Mutex.withHold(maxWait: Duration, block: suspend CoroutineScope.(Hold) -> T): T {
  val grant = acquireAsync(maxWait.toJavaDuration())
  try {
    val hold = grant.await()
    return coroutineScope {
      hold.onLost { cancel() }
      block(hold)
    }
  } finally {
    // A cancelled await() can drop a hold that was just granted, so ask the future itself.
    grant.cancel(false)
    if (!grant.isCompletedExceptionally) {
      withContext(NonCancellable) { grant.join().releaseAsync().await() }
    }
  }
}
