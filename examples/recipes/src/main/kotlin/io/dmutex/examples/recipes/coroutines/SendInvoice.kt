package io.dmutex.examples.recipes.coroutines

import io.dmutex.MutexClient
import kotlin.time.Duration.Companion.seconds

suspend fun sendInvoice(client: MutexClient, id: Long, send: suspend (token: Long) -> Unit) {
  client.mutex("invoice:$id").withHold(5.seconds) { hold -> send(hold.fencingToken()) }
}
