package io.dmutex.redis.internal.script;

/**
 * What a client tells the script of the server that it runs on.
 *
 * @param home the slot of the server's state key; 0 outside a cluster
 * @param marker the last that the client saw there
 * @param loopback whether the server is on this machine
 * @param tokenFloor the highest that the client has, or has seen on any server
 */
public record ServerView(int home, Marker marker, boolean loopback, long tokenFloor) {}
