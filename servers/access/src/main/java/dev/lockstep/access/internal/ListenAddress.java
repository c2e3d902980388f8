package dev.lockstep.access.internal;

import dev.lockstep.format.error.ErrorCode;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@code HOST:PORT} to listen on. An IPv6 host keeps its brackets, and port 0 means any free one. */
public record ListenAddress(String host, int port) {
    private static final Pattern FORM = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");
    private static final int MAX_PORT = 65_535;

    public static ListenAddress parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > MAX_PORT) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "an address is HOST:PORT, such as localhost:8080 or [::1]:8080, not '" + text + "'");
        }
        return new ListenAddress(parts.group(1), Integer.parseInt(parts.group(2)));
    }

    InetSocketAddress resolve() {
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw ErrorCode.ADDRESS_UNAVAILABLE.error("the host of " + this + " is unknown");
        }
        return address;
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
