"""The registers of a 16550 that a polling driver needs. `serial` has the bit timing."""

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore import memory_map
from pqcore.soc.peripheral import PERIPHERAL_BUS, PeripheralBus
from pqcore.units.logic import one_hot_mux

BYTE_PORT = wiring.Signature(
    {
        "send": Out(1),
        "send_data": Out(8),
        "can_send": In(1),
        "received": In(1),
        "received_data": In(8),
        "overrun": In(1),
        "take": Out(1),
        "polled": Out(1),
        "line_break": In(1),
    }
)


class BytePort(wiring.PureInterface):
    """`send` and `take` are pulses. As on a 16550, a byte sent without `can_send` is lost."""

    send: Signal
    send_data: Signal
    can_send: Signal
    received: Signal
    received_data: Signal
    overrun: Signal  # input was lost just before `received_data`
    take: Signal
    polled: Signal  # the status register is being read
    line_break: Signal


class Uart(wiring.Component):
    bus: PeripheralBus
    port: BytePort

    def __init__(self) -> None:
        super().__init__({"bus": In(PERIPHERAL_BUS), "port": Out(BYTE_PORT)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, port = self.bus, self.port

        def in_word(register: int) -> Value:
            return bus.offset[2] == register // 4

        def touches(register: int) -> Value:
            return bus.selected & in_word(register) & bus.byte_enables[register % 4]

        # The baud rate is fixed, but a driver that sets the divisor must not print it.
        latch = Signal()
        with m.If(touches(memory_map.UART_LINE_CONTROL) & bus.write):
            line_control = bus.write_data.word_select(memory_map.UART_LINE_CONTROL % 4, 8)
            m.d.sync += latch.eq((line_control & memory_map.UART_DIVISOR_LATCH).any())

        contents = {
            memory_map.UART_DATA: Mux(port.received, port.received_data, 0),
            memory_map.UART_LINE_CONTROL: Mux(latch, memory_map.UART_DIVISOR_LATCH, 0),
            memory_map.UART_STATUS: Mux(port.received, memory_map.UART_RECEIVED, 0)
            | Mux(port.received & port.overrun, memory_map.UART_OVERRUN, 0)
            | Mux(port.line_break, memory_map.UART_BREAK, 0)
            | Mux(port.can_send, memory_map.UART_CAN_SEND | memory_map.UART_IDLE, 0),
        }
        data = touches(memory_map.UART_DATA) & ~latch
        m.d.comb += [
            port.send.eq(data & bus.write),
            port.send_data.eq(bus.write_data.word_select(memory_map.UART_DATA % 4, 8)),
            port.take.eq(data & ~bus.write),
            port.polled.eq(touches(memory_map.UART_STATUS) & ~bus.write),
            bus.read_data.eq(
                one_hot_mux(
                    (in_word(register), value.shift_left(register % 4 * 8))
                    for register, value in contents.items()
                )
            ),
        ]
        return m
