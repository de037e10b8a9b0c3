import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.net.URI;
import java.net.http.*;
import java.util.List;

/** Sends the Spring Boot example a request, and debugs it. Usage: StopInController DEBUGGER_PORT HTTP_PORT */
public class StopInController {
    public static void main(String[] args) throws Exception {
        var connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().endsWith("SocketAttach")).findAny().get();
        var settings = connector.defaultArguments();
        settings.get("hostname").setValue("127.0.0.1");
        settings.get("port").setValue(args[0]);
        VirtualMachine vm = connector.attach(settings);
        Method greet = vm.classesByName("example.GreeterApplication").get(0).methodsByName("greet").get(0);
        EventRequestManager requests = vm.eventRequestManager();
        requests.createBreakpointRequest(greet.location()).enable();

        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + args[1] + "/greeting?name=Ada")).build();
        var client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        var response = client.sendAsync(request, HttpResponse.BodyHandlers.ofString());

        ThreadReference thread = ((BreakpointEvent) vm.eventQueue().remove().eventIterator().next()).thread();
        // Generated classes have no lines, and their names are the VM's own.
        var places = thread.frames().stream().map(StackFrame::location);
        places.filter(each -> each.lineNumber() > 0).forEach(System.out::println);
        LocalVariable name = thread.frame(0).visibleVariableByName("name");
        StringReference argument = (StringReference) thread.frame(0).getValue(name);
        System.out.println("name = " + argument);
        Method shout = argument.referenceType().methodsByName("toUpperCase", "()Ljava/lang/String;").get(0);
        Value louder = argument.invokeMethod(thread, shout, List.of(), ObjectReference.INVOKE_SINGLE_THREADED);
        thread.frame(0).setValue(name, louder);

        StepRequest step = requests.createStepRequest(thread, StepRequest.STEP_LINE, StepRequest.STEP_OUT);
        List.of("java.*", "jdk.*").forEach(step::addClassExclusionFilter);
        step.enable();
        vm.resume();
        StepEvent stop = (StepEvent) vm.eventQueue().remove().eventIterator().next();
        System.out.println("stepped out to " + stop.location());
        vm.dispose();
        System.out.println(response.get().body());
    }
}
