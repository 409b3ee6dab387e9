package io.dmutex.redis.internal.transport;

import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.Pace;
import io.dmutex.redis.internal.config.Settings;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.script.Layout;
import io.dmutex.redis.internal.script.Script;
import java.util.function.Consumer;

/**
 * What all parts of one client share.
 *
 * @param client the client's id, which names its channel
 * @param onGreeting hears what each server says of itself when a connection opens
 */
public record Wiring(
    Loop loop,
    Driver driver,
    Deployment deployment,
    Settings settings,
    Pace pace,
    Layout layout,
    Script script,
    String client,
    Consumer<ServerInfo> onGreeting) {}
