package dev.lockstep.http.internal;

import dev.lockstep.format.error.ErrorCode;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpHeader;

/**
 * Keeps other sites' pages from reading through their visitor's browser. Such a page either sends an Origin header,
 * or uses DNS rebinding, which shows in the Host header. Rebinding needs a name, so a Host that is an IP address is let in.
 */
final class OriginCheck {
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[\\p{XDigit}:.]+]");
    private static final Pattern NAME = Pattern.compile("[\\w.-]+");
    private static final Pattern ORIGIN = Pattern.compile("https?://([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?");

    private final Set<String> hosts;
    private final Set<String> origins;

    OriginCheck(HttpSettings settings) {
        settings.hosts().forEach(host -> require(NAME, host, "a host is a name without a port, such as views.example"));
        settings.origins()
                .forEach(origin -> require(ORIGIN, origin, "an origin is SCHEME://HOST[:PORT], without a path"));
        hosts = lowered(Stream.concat(Stream.of("localhost", settings.endpoint().host()), settings.hosts().stream()));
        origins = lowered(settings.origins().stream());
    }

    private static void require(Pattern form, String text, String rule) {
        if (!form.matcher(text).matches()) {
            throw ErrorCode.BAD_ARGUMENT.error(rule + ", not '" + text + "'");
        }
    }

    private static Set<String> lowered(Stream<String> names) {
        return names.map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }

    void admit(HttpCall call) {
        String host = call.host().toLowerCase(Locale.ROOT);
        if (!hosts.contains(host) && !ADDRESS.matcher(host).matches()) {
            throw ErrorCode.ORIGIN_REFUSED.error("this server does not go by the name " + host);
        }
        call.header("Origin").ifPresent(origin -> admitPageOf(origin, call));
    }

    private void admitPageOf(String origin, HttpCall call) {
        // Behind a proxy, the server's own page can have the other scheme.
        boolean isOwn = call.header("Host")
                .filter(origin.replaceFirst("^https?://", "")::equalsIgnoreCase)
                .isPresent();
        if (origins.contains(origin)) {
            call.setHeader(HttpHeader.ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        } else if (!isOwn) {
            throw ErrorCode.ORIGIN_REFUSED.error("pages of " + origin + " may not read this server");
        }
    }
}
