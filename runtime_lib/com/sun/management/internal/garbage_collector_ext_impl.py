from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("com/sun/management/internal/GarbageCollectorExtImpl")
# Monitoring libraries add listeners without asking for support, so they are accepted. Nothing is sent to them.
natives.constant(None, "setNotificationEnabled(Lcom/sun/management/GarbageCollectorMXBean;Z)V")
