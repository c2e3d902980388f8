package dev.lockstep.mysql.source.internal.server;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The servers that a URL names. Any thread may use it. */
public final class MySqlHosts {
    private final List<MySqlAddress> addresses;

    /** The digest of the host that is tried first, and that wins a tie. */
    private volatile String preferred = "";

    public MySqlHosts(List<MySqlAddress> addresses) {
        this.addresses = List.copyOf(addresses);
    }

    public static MySqlHosts of(ConnectorUrl url, ConnectorOptions options) {
        return new MySqlHosts(MySqlAddress.allOf(url, options));
    }

    public MySqlAddress first() {
        return addresses.get(0);
    }

    public boolean hasSeveral() {
        return addresses.size() > 1;
    }

    /** Whether the URL names the host at which a position was read. */
    public boolean includesHostOf(BinlogPosition position) {
        return addresses.stream().anyMatch(address -> address.hostDigest().equals(position.host()));
    }

    /** Keeps to a position's host for as long as no other has a better role. */
    public void preferHostOf(BinlogPosition position) {
        preferred = position.host();
    }

    /** A session on the server with the best {@link MySqlRole} among those that answer. */
    public MySqlSession open() {
        if (!hasSeveral()) {
            return MySqlSession.open(first());
        }
        String last = preferred;
        Map<MySqlRole, MySqlAddress> answering = new TreeMap<>();
        List<LockstepException> failures = new ArrayList<>();
        for (MySqlAddress address : addresses.stream()
                .sorted(Comparator.comparing(each -> !each.hostDigest().equals(last)))
                .toList()) {
            try (MySqlSession session = MySqlSession.open(address)) {
                answering.putIfAbsent(MySqlRole.of(session), session.address());
            } catch (LockstepException e) {
                failures.add(e);
            }
            if (answering.containsKey(MySqlRole.PRIMARY)) {
                preferred = address.hostDigest();
                break;
            }
        }
        // A host that is down may be back, so its failure goes before another's refusal.
        return MySqlSession.open(answering.values().stream()
                .findFirst()
                .orElseThrow(() -> failures.stream()
                        .filter(failure -> failure.code() == ErrorCode.SOURCE_UNAVAILABLE)
                        .findFirst()
                        .orElse(failures.get(0))));
    }

    @Override
    public String toString() {
        return addresses.stream()
                        .map(address -> address.host() + ":" + address.port())
                        .collect(joining(","))
                + first().database().map(name -> "/" + name).orElse("");
    }
}
