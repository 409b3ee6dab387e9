package io.dmutex.comparison.results;

import java.util.Map;

/**
 * Where and how a run was made.
 *
 * @param startedAt in ISO-8601
 * @param versions of the servers and libraries, by name
 * @param ownServers whether some servers were the reader's, and so perhaps not on this machine
 */
public record Setup(
    String startedAt,
    String machine,
    Map<String, String> versions,
    boolean ownServers,
    double leaseSeconds,
    int rounds,
    double roundSeconds) {}
