"""The About box's text."""

from engine.common.version import program_version


def about_html() -> str:
    """The version, and the papers and data that the program rests on."""
    return (
        f"<h3>BiasSwitch {program_version()}</h3>"
        "<p>What noise does to a CNN, and how switching its biases undoes it.</p>"
        "<p><b>The method</b><br>James R. Geraci and Parichay Kapoor, <i>A method of limiting "
        "performance loss of CNNs in noisy environments</i>.</p>"
        "<p><b>The noise study</b><br>Gabriel B. Paranhos da Costa, Welinton A. Contato, Tiago S. "
        "Nazare, João E. S. Batista Neto and Moacir Ponti, <i>An empirical study on the effects of "
        "different types of noise in image classification tasks</i>.</p>"
        "<p><b>The digits</b><br>MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges "
        "(CC BY-SA 3.0).</p>"
    )
