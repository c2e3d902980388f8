package dev.lockstep.postgres.client.internal;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The hosts of one URL, and the newest timeline that they are known to have reached. Any thread may use it. */
public final class PostgresHosts {
    /** @param name a name or an address. An IPv6 address keeps its brackets. */
    public record Host(String name, int port) {
        @Override
        public String toString() {
            return name + ":" + port;
        }
    }

    /**
     * One branch of a cluster's log. Each promotion starts one with a higher number.
     *
     * @param system the identifier that a primary shares with its standbys
     */
    public record Timeline(String system, long number) {
        public boolean isBefore(Timeline other) {
            return system.equals(other.system) && number < other.number;
        }
    }

    private final List<Host> all;
    private @Nullable Timeline followed;

    PostgresHosts(List<Host> all) {
        this.all = List.copyOf(all);
    }

    public List<Host> all() {
        return all;
    }

    /** The timeline of the last primary that was chosen, by this process or an earlier one. */
    synchronized Optional<Timeline> followed() {
        return Optional.ofNullable(followed);
    }

    /** Records a timeline that has been followed, so that no primary on an older one is taken for the cluster's. */
    public synchronized void follow(Timeline timeline) {
        followed = timeline;
    }

    @Override
    public String toString() {
        return all.stream().map(Host::toString).collect(joining(","));
    }
}
