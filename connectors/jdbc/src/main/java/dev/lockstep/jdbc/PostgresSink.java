package dev.lockstep.jdbc;

import dev.lockstep.format.SinkConnector;
import java.util.Optional;

/** Placeholder. */
public final class PostgresSink {
    private PostgresSink() {}

    public static SinkConnector to(String url) {
        return Optional.<SinkConnector>empty().orElseThrow();
    }
}
